import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { FileList } from '../../../src/machine/source/file-list.ts';
import { remoteSource } from '../../../src/machine/source/remote/index.ts';
import { sshTransport } from '../../../src/machine/transports/ssh.ts';

/** For `expect.poll`: only a guard against a hang. */
export const PATIENTLY = { timeout: 40_000, interval: 20 };

export function temporaryFolder() {
  const folder = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'fleetwatch-source-')));
  onTestFinished(() => fs.rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** The real disk, changed by the same calls as a `MemorySource`. */
export const disk = {
  makeFolder: (path) => fs.mkdirSync(path, { recursive: true }),
  write(path, content, modifiedAt?) {
    disk.makeFolder(dirname(path));
    fs.writeFileSync(path, content);
    // Half a millisecond keeps the time clear of rounding.
    if (modifiedAt) fs.utimesSync(path, 0, (modifiedAt + 0.5) / 1000);
  },
  append: (path, content) => fs.appendFileSync(path, content),
  replace(path, content, modifiedAt?) {
    disk.write(`${path}.new`, content, modifiedAt);
    fs.renameSync(`${path}.new`, path);
  },
  remove: (path) => fs.rmSync(path, { recursive: true }),
  symlink(path, target) {
    disk.makeFolder(dirname(path));
    fs.symlinkSync(target, path);
  },
  setReadable: (path, readable) => fs.chmodSync(path, readable ? 0o700 : 0),
};

/** A source for a host from `test/support/sshd.mjs`. Both end with the test. */
export function sourceFor(host, now = Date.now) {
  const source = remoteSource(sshTransport('devbox'), { env: host.env, now });
  onTestFinished(() => {
    source.close();
    host.stop();
  });
  return source;
}

/** Starts a watch, and gives the size of each file as the watch has reported it, by its path below `root`. */
export async function watchSizes(source, root, folders = [root], meanwhile = () => {}) {
  const known = (await source.walk(folders)).flatMap((files) => files ?? []);
  const files = new Map(known.map((file) => [file.path, file]));
  meanwhile();
  const watch = source.watch(folders, new FileList(known), (changes) => {
    for (const { path, file } of changes) {
      if (file) files.set(path, file);
      else files.delete(path);
    }
  });
  onTestFinished(() => watch.stop());
  const sizes = () =>
    Object.fromEntries([...files.values()].map(({ path, size }) => [path.slice(root.length + 1), size]));
  return { watch, files, sizes };
}
