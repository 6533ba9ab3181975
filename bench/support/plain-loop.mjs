// The baseline for the audit: read every transcript, and parse every line.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const { HOME } = process.env;
for (const path of readdirSync(HOME, { recursive: true }))
  if (path.endsWith('.jsonl'))
    for (const line of readFileSync(join(HOME, path), 'utf8').split('\n')) if (line) JSON.parse(line);
