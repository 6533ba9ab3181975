// As root, with podman and runc installed: WITH_PODMAN=1 npx vitest run podman
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { remoteSource } from '../../../src/machine/source/remote/index.ts';
import { transportTo } from '../../../src/machine/transports/index.ts';
import { createWorld, eventually } from '../../cli/world.ts';
import { podmanIn } from '../../support/podman.mjs';
import { sourceContract } from '../source/contract.ts';
import { temporaryFolder } from '../source/machines.ts';

describe.runIf(process.env.WITH_PODMAN)('a real podman', () => {
  let engine: ReturnType<typeof podmanIn>;
  beforeAll(() => {
    const folder = mkdtempSync(join(tmpdir(), 'fleetwatch-podman-'));
    engine = podmanIn(folder);
    engine.buildImage();
    return () => rmSync(folder, { recursive: true });
  });
  afterEach(() => engine.removeAll());

  const start = (name, home) =>
    engine.start(name, { folders: [home], env: { HOME: home, LANG: 'C.UTF-8' }, command: ['sleep', '600'] });

  function sourceAt(address) {
    const source = remoteSource(transportTo(address), { env: engine.env, now: Date.now });
    onTestFinished(() => source.close());
    return source;
  }

  sourceContract(
    () => {
      start('web', temporaryFolder());
      return { source: sourceAt({ target: 'podman://web' }) };
    },
    { seesOurProcesses: false },
  );

  test('gives a plain cause for each failure', async () => {
    start('web', temporaryFolder());
    const causeOf = (address) =>
      sourceAt(address)
        .connect()
        .catch(({ message }) => message);
    expect(await causeOf({ target: 'podman://api' })).toBe('there is none of that name');
    expect(await causeOf({ target: 'podman://ghost@web' })).toBe('it has no user of that name');
    expect(await causeOf({ command: 'podman exec web' })).toMatch(/does not pass its input on/);
    expect(await causeOf({ command: 'podman exec -it web' })).toMatch(/opens a terminal/);
    engine.podman('stop', '--time', '0', 'web');
    expect(await causeOf({ target: 'podman://web' })).toBe('it is stopped or paused');
  });

  test('podman://* finds the one with an agent, and next goes to its pane', async () => {
    const [here, web] = [createWorld(), createWorld()];
    start('web', web.home);
    start('db', temporaryFolder());
    const pane = ['tmux', 'new-session', '-dP', '-F', '#{pane_pid}', 'echo the screen; exec sleep 600'];
    web.agent('inside', { pid: Number(engine.podman('exec', 'web', ...pane)) }).ask('one');
    const env = { PATH: `${here.home}/bin:${engine.env.PATH}` };
    expect(await here.rows(['--host', 'podman://*'], env)).toMatchObject([{ source: 'web', state: 'waiting' }]);
    await eventually(here.terminal(['fleetwatch', 'next', '--host', 'podman://*'], env).screen).toContain('the screen');
  });
});
