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

async function answersThrough(host, home, size) {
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
  return {
    bytesAreExact: read.every((bytes, index) => bytes.equals(contents[index].subarray(1))),
    filesOfThatSize: walked.filter((file) => file.size === size && paths.includes(file.path)).length,
    outputLengths: [...new Set(results.map(({ stdout }) => stdout.length))],
    // A command whose reply was spoiled must not run again.
    runs: readFileSync(`${home}/runs`, 'utf8').length,
  };
}

const EXACT = { bytesAreExact: true, filesOfThatSize: 12, outputLengths: [1092], runs: 12 };

test.each([
  ['keeps printing', '(while echo tick; do sleep 0.05; done) &'],
  ['reads a line of its input', 'read -r answer'],
  ['swallows what has been sent so far', 'dd bs=65536 count=1 of=/dev/null 2>&1'],
  ['exports a CDPATH and an IFS', 'export CDPATH=/ IFS=x'],
])('a login that %s changes no answer', async (_name, login) => {
  const home = temporaryFolder();
  expect(await answersThrough(shellHost({ home, login }), home, 100_000)).toEqual(EXACT);
});

test('lines that land inside replies change no answer', async () => {
  const home = temporaryFolder();
  expect(
    await answersThrough(fakeSsh(`env -i HOME=${home} PATH=/usr/bin:/bin sh | ${noisyPipe(7919)}`), home, 2000),
  ).toEqual(EXACT);
});

test('a link that spoils every reply is given up, with the cause', async () => {
  const source = sourceFor(fakeSsh(`sh | ${noisyPipe(300)}`));
  await expect(source.connect()).rejects.toThrow('keeps printing');
});
