import type { Context } from '../context.ts';
import { Failure } from '../failure.ts';

export async function next(_context: Context, _operands: string[]): Promise<number> {
  throw new Failure('next is not built yet');
}
