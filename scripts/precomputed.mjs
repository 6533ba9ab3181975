import { build } from 'esbuild';

/**
 * An esbuild plugin that runs the matching modules now, and bundles only the JSON values that their functions return.
 * `plugins` serve the build that is run.
 */
export const precomputed = (filter, plugins) => ({
  name: 'precomputed',
  setup(bundler) {
    bundler.onLoad({ filter }, async ({ path }) => {
      const { absWorkingDir } = bundler.initialOptions;
      const { outputFiles } = await build({
        absWorkingDir,
        entryPoints: [path],
        bundle: true,
        format: 'esm',
        write: false,
        plugins,
      });
      const exported = await import(
        `data:text/javascript;base64,${Buffer.from(outputFiles[0].contents).toString('base64')}`
      );
      const declare = ([name, value]) =>
        `export const ${name} = () => JSON.parse(${JSON.stringify(JSON.stringify(value()))});`;
      return { contents: Object.entries(exported).map(declare).join('\n') };
    });
  },
});
