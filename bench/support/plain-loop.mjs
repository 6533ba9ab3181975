// The baselines for the audit: read every transcript, and parse every line. With `tight`, each line is decoded by itself.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

function plain(path) {
  for (const line of readFileSync(path, 'utf8').split('\n')) if (line) JSON.parse(line);
}

function tight(path) {
  const bytes = readFileSync(path);
  for (let start = 0, end; (end = bytes.indexOf(10, start)) > 0; start = end + 1)
    JSON.parse(bytes.toString('utf8', start, end));
}

const { HOME } = process.env;
const parse = process.argv[2] === 'tight' ? tight : plain;
for (const path of readdirSync(HOME, { recursive: true })) if (path.endsWith('.jsonl')) parse(join(HOME, path));
