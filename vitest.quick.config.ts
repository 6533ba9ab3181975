// `npm run test:quick`: the tests that start no tmux, ssh or agent. Nearly all work in memory.
import { defineConfig } from 'vitest/config';
import all from './vitest.config.ts';

export default defineConfig({
  test: {
    ...all.test,
    include: ['test/{adapters,fleet,session,shell,store,text,view}/**/*.test.ts', 'test/*.test.ts'],
    isolate: false,
    // These mock a module, which has no effect once another file has loaded it.
    exclude: ['test/fleet/{cost,model}.test.ts'],
  },
});
