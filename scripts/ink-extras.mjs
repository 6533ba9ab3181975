// Leaves out the parts of Ink that the dashboard never uses and that are slow to load.
import { readFileSync } from 'node:fs';

// With one <Text> a row there is nothing to lay out.
const NO_LAYOUT = `
  const nothing = () => {};
  const node = new Proxy({}, { get: () => nothing });
  export default { Node: { create: () => node } };`;

/** An esbuild plugin. */
export const withoutInkExtras = {
  name: 'ink-extras',
  setup(build) {
    build.onLoad({ filter: /node_modules\/yoga-layout\/dist\/src\/index\.js$/ }, () => ({ contents: NO_LAYOUT }));
    build.onLoad({ filter: /node_modules\/ink\/build\/reconciler\.js$/ }, ({ path }) => ({
      contents: readFileSync(path, 'utf8').replaceAll("process.env['DEV'] === 'true'", 'false'),
    }));
  },
};
