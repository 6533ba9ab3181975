import type { Context } from '../context.ts';
import { Failure } from '../failure.ts';

export async function once(_context: Context, _operands: string[]): Promise<number> {
  throw new Failure('once is not built yet');
}
