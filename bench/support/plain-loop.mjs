// The baseline for the audit: read every transcript, and parse every line. Decoding each by itself is the fastest way.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

function parse(path) {
  const bytes = readFileSync(path);
  for (let start = 0, end; (end = bytes.indexOf(10, start)) > 0; start = end + 1)
    JSON.parse(bytes.toString('utf8', start, end));
}

const { HOME } = process.env;
for (const path of readdirSync(HOME, { recursive: true })) if (path.endsWith('.jsonl')) parse(join(HOME, path));
