import { expect, test } from 'vitest';
import { agent, probeOn } from './support.ts';

const LOCK = '/locks/thread.lock';

async function holderGiven(list, processes = [{ ...agent, openFiles: [LOCK] }], alter = () => {}) {
  const { inspector, source } = await probeOn({ processes });
  source.write(LOCK, '');
  const files = await source.stat([LOCK]);
  source.write('/proc/locks', list.replaceAll('INODE', files[0].inode));
  alter(source);
  await inspector.processes();
  return (await inspector.lockHolders(files))?.get(LOCK) ?? 'nobody';
}

test('a lock is matched whatever device it is listed under', async () => {
  expect(await holderGiven('1: FLOCK  ADVISORY  WRITE 100 00:2f:INODE 0 EOF\n')).toBe(100);
});

test('a process that waits for a lock does not hold it', async () => {
  const both = [100, 200].map((pid) => ({ ...agent, pid, openFiles: [LOCK] }));
  const list = '1: FLOCK  ADVISORY  WRITE 100 08:01:INODE 0 EOF\n1: -> FLOCK  ADVISORY  WRITE 200 08:01:INODE 0 EOF\n';
  expect(await holderGiven(list, both)).toBe(100);
});

test('the same inode number on another file system is not the lock', async () => {
  const other = [{ ...agent, openFiles: ['/run/cron.pid'] }];
  expect(await holderGiven('1: POSIX  ADVISORY  WRITE 100 00:19:INODE 0 EOF\n', other)).toBe('nobody');
});

test.for([
  [undefined, 100],
  [0, 'nobody'],
])("a holder that forbids inspection counts only if it is this user's", async ([uid, holder]) => {
  const hide = (source) => source.remove('/proc/100/fd');
  expect(await holderGiven('1: FLOCK  ADVISORY  WRITE 100 08:01:INODE 0 EOF\n', [{ ...agent, uid }], hide)).toBe(
    holder,
  );
});

test('hidden locks are not free ones', async () => {
  const { inspector, source } = await probeOn({});
  source.write(LOCK, '');
  expect(await inspector.lockHolders(await source.stat([LOCK]))).toBeUndefined();
});

test('a known holder is checked by its own descriptor, and its release is seen', async () => {
  const { inspector, source, calls, show } = await probeOn({});
  source.write(LOCK, '');
  await show({ processes: [agent], locks: { [LOCK]: 100 } });
  const files = await source.stat([LOCK]);
  await inspector.lockHolders(files);
  source.write('/proc/100/fdinfo/3', `pos:\t0\nlock:\t1: FLOCK  ADVISORY  WRITE 100 08:01:${files[0].inode} 0 EOF\n`);
  await inspector.refresh('all');
  calls.length = 0;
  expect(await inspector.lockHolders(files)).toEqual(new Map([[LOCK, 100]]));
  expect(calls.flatMap(({ batch }) => batch.map(({ path }) => path))).toEqual(['/proc/100/fdinfo/3']);

  await show({ processes: [agent] });
  await inspector.refresh('all');
  expect(await inspector.lockHolders(files)).toEqual(new Map());
});
