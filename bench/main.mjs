// Measures the built command, and prints a Markdown table. Arguments pick the parts; it exits 1 if a line falls short.
import { availableParallelism, cpus } from 'node:os';

const PARTS = ['start', 'latency', 'cost', 'load', 'answer', 'heap', 'soak', 'audit', 'remote', 'history', 'opencode'];
const asked = process.argv.slice(2);
const unknown = asked.find((part) => !PARTS.includes(part));
if (unknown) throw new Error(`no part is called ${unknown}: choose from ${PARTS.join(', ')}`);

console.log(`Node ${process.version}, ${availableParallelism()} cores of ${cpus()[0].model}\n`);
console.log('| | target | measured | |\n|---|---|---|---|');
// Always in this order, since the parts share their stores, and `history` adds to them.
for (const part of PARTS)
  if (asked.length === 0 || asked.includes(part)) await (await import(`./${part}.mjs`)).default();
