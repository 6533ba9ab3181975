import { defineConfig } from 'vitest/config';

/** `npm run test:quick` runs these. They work in memory, so they need no build, and start no tmux, ssh or agent. */
const QUICK_FOLDERS = 'adapters,fleet,session,shell,store,text,view';

export default defineConfig(({ mode }) => ({
  test: {
    ...(mode === 'quick'
      ? { include: [`test/{${QUICK_FOLDERS}}/**/*.test.ts`, 'test/*.test.ts'], isolate: false }
      : { include: ['test/**/*.test.{ts,tsx}'], globalSetup: ['test/support/build.ts'] }),
    setupFiles: ['test/support/setup.ts'],
    // Only a guard against a hang: no test judges speed.
    testTimeout: 60_000,
    hookTimeout: 120_000,
    env: { TZ: 'UTC' },
  },
}));
