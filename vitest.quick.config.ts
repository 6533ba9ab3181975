// `npm run test:quick`: the tests that work in memory. They need no build, and start no tmux, ssh or agent.
import { defineConfig } from 'vitest/config';
import all from './vitest.config.ts';

export default defineConfig({
  test: {
    ...all.test,
    include: ['test/{adapters,fleet,session,shell,store,text,view}/**/*.test.ts', 'test/*.test.ts'],
    globalSetup: [],
    isolate: false,
  },
});
