import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { fakeSsh, shellHost } from '../../../support/sshd.mjs';
import { disk, sourceFor, temporaryFolder } from '../machines.ts';

/** Passes its input on, with a line put in after every so many bytes. */
const noisyPipe = (every) =>
  `'${process.execPath}' -e 'let n = 0; process.stdin.on("data", (bytes) => { for (let at = 0; at < bytes.length; ) {
    const part = bytes.subarray(at, (at += ${every} - (n % ${every})));
    process.stdout.write(part); if ((n += part.length) % ${every} === 0) process.stdout.write("A new version is out\\n"); } })'`;

async function expectExactAnswers(host, home, size) {
  const contents = Array.from({ length: 12 }, () => randomBytes(size));
  const paths = contents.map((_, index) => `${home}/files/${index}`);
  for (const [index, path] of paths.entries()) disk.write(path, contents[index]);
  const source = sourceFor(host);
  await source.connect();
  const [read, [walked], results] = await Promise.all([
    source.read(paths.map((path) => ({ path, offset: 1, length: size }))),
    source.walk([`${home}/files`]),
    source.run(paths.map(() => ['sh', '-c', `echo >> ${home}/runs; seq 300`])),
  ]);
  expect(read.map((bytes, index) => bytes.equals(contents[index].subarray(1)))).toEqual(paths.map(() => true));
  expect(walked.map(({ path, size }) => [path, size]).sort()).toEqual(paths.map((path) => [path, size]).sort());
  expect(results.map(({ status, stdout }) => [status, stdout.length])).toEqual(paths.map(() => [0, 1092]));
  // A command whose reply was spoiled must not run again.
  expect(readFileSync(`${home}/runs`, 'utf8')).toHaveLength(paths.length);
}

test.each([
  ['keeps printing', '(while echo tick; do sleep 0.05; done) &'],
  ['reads a line of its input', 'read -r answer'],
  ['swallows what has been sent so far', 'dd bs=65536 count=1 of=/dev/null 2>&1'],
  ['exports a CDPATH and an IFS', 'export CDPATH=/ IFS=x'],
])('a login that %s changes no answer', async (_name, login) => {
  const home = temporaryFolder();
  await expectExactAnswers(shellHost({ home, login }), home, 100_000);
});

test('lines that land inside replies change no answer', async () => {
  const home = temporaryFolder();
  await expectExactAnswers(fakeSsh(`env -i HOME=${home} PATH=/usr/bin:/bin sh | ${noisyPipe(7919)}`), home, 2000);
});

test('a link that spoils every reply is given up, with the cause', async () => {
  const source = sourceFor(fakeSsh(`sh | ${noisyPipe(300)}`));
  await expect(source.connect()).rejects.toThrow('keeps printing');
});
