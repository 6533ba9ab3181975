// Leaves out Ink's link to React's developer tools, which it would await as it loads.
import { readFileSync } from 'node:fs';

/** An esbuild plugin. */
export const withoutInkDevtools = {
  name: 'ink-devtools',
  setup(build) {
    build.onLoad({ filter: /node_modules\/ink\/build\/reconciler\.js$/ }, ({ path }) => ({
      contents: readFileSync(path, 'utf8').replaceAll("process.env['DEV'] === 'true'", 'false'),
    }));
  },
};
