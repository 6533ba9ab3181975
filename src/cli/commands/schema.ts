import type { Context } from '../context.ts';
import { Failure } from '../failure.ts';

export async function schema(_context: Context, _operands: string[]): Promise<number> {
  throw new Failure('schema is not built yet');
}
