import * as z from 'zod';
import { rowSchema } from '../../session/row-schema.ts';
import type { Context } from '../context.ts';
import { EXIT } from '../failure.ts';

export async function schema(context: Context): Promise<number> {
  // As a schema of input it allows other fields, so a reader's copy still passes the rows of a later version.
  const { $schema, ...row } = z.toJSONSchema(rowSchema, { io: 'input' });
  const described = { $schema, title: 'Row', description: 'One session, as fleetwatch reports it.', ...row };
  await context.print(`${JSON.stringify(described, null, 2)}\n`);
  return EXIT.ok;
}
