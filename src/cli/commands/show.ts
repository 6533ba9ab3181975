import type { Context } from '../context.ts';
import { Failure } from '../failure.ts';

export async function show(_context: Context, _operands: string[]): Promise<number> {
  throw new Failure('show is not built yet');
}
