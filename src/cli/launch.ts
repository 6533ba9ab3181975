#!/usr/bin/env node
// Starts the bundle. Compiling it takes longer than a whole `status` may, so V8's compiled code is cached between runs.
// Node does this itself only from version 22, and with no check that the cached code is whole.
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import { exit, version } from 'node:process';
import { Script } from 'node:vm';
import { crc32 } from 'node:zlib';
import { canTouch, readOwnFile } from '../machine/own-files.ts';

declare const BUILD_ID: string;

// This came in 20.16 and 22.3, after everything else that fleetwatch uses.
if (!('getBuiltinModule' in process)) {
  console.error(`fleetwatch: this is Node ${version}; it needs 20.19 or a later 20, or 22.3 and up`);
  exit(1);
}

/** The checksum follows the code, since V8 copies code that does not start on a word boundary. */
const CHECKSUM_BYTES = 4;
const bundle = join(__dirname, 'main.js');
const checksum = (code: Buffer): number => crc32(code, crc32(`${BUILD_ID} ${version} ${process.arch}`));

const args = process.argv.slice(2);
const mode =
  args.find((arg) => /^(status|audit|search|usage|--json|--export-json)$/.test(arg)) ??
  (process.stdout.isTTY ? 'screen' : 'other');

/** The build compiles the whole bundle for the Node that runs it. Only the dashboard uses enough of that to gain by it. */
function codeFromBuild(): Buffer | undefined {
  const file = join(__dirname, `main-${version}-${process.arch}.code`);
  return mode === 'screen' && existsSync(file) ? readFileSync(file) : undefined;
}

/** V8 compiles only the functions that run, so each mode of running has a file of its own. */
function codeFile(): string | undefined {
  const { XDG_CACHE_HOME, HOME } = process.env;
  const base = [XDG_CACHE_HOME, HOME && join(HOME, '.cache')].find((folder) => folder && isAbsolute(folder));
  return base && !args.includes('--no-cache') ? join(base, 'fleetwatch/code', mode.replace('--', '')) : undefined;
}

function loadCode(file: string): Buffer | undefined {
  try {
    const bytes = readOwnFile(file);
    const code = bytes.subarray(0, -CHECKSUM_BYTES);
    const isWhole = bytes.readUInt32BE(code.length) === checksum(code);
    // Under sudo, HOME may be another user's, whose code must not run.
    return statSync(file).uid === process.getuid?.() && isWhole ? code : undefined;
  } catch {
    return undefined;
  }
}

function saveCode(file: string, code: Buffer): void {
  if (!canTouch(file)) return;
  const [sum, draft] = [Buffer.alloc(CHECKSUM_BYTES), `${file}.${process.pid}`];
  sum.writeUInt32BE(checksum(code));
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    writeFileSync(draft, Buffer.concat([code, sum]), { mode: 0o600, flag: 'wx' });
    renameSync(draft, file);
  } catch {
    // The next run is only slower. On a full disk, each run would otherwise leave a part of its draft.
    if (existsSync(draft)) rmSync(draft);
  }
}

const file = codeFile();
const script = new Script(readFileSync(bundle, 'latin1'), {
  filename: bundle,
  cachedData: (file ? loadCode(file) : undefined) ?? codeFromBuild(),
});
function keepCode(): void {
  if (file && script.cachedDataRejected !== false) saveCode(file, script.createCachedData());
}

(script.runInThisContext() as (...scope: unknown[]) => void)(require, bundle, keepCode);
