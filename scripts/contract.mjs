import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { compile } from 'json-schema-to-typescript';

/** Writes the row's JSON Schema and TypeScript type beside the built command, which is asked for the schema. */
export async function writeContract(outdir) {
  const schema = execFileSync(process.execPath, [join(outdir, 'cli.js'), 'schema'], { env: {}, encoding: 'utf8' });
  const bannerComment = '// A row of `fleetwatch --json`. Made from row.schema.json.';
  const types = await compile(JSON.parse(schema), 'Row', { additionalProperties: false, bannerComment });
  writeFileSync(join(outdir, 'row.schema.json'), schema);
  writeFileSync(join(outdir, 'row.d.ts'), types);
}
