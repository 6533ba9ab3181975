import type { Context } from '../context.ts';
import { Failure } from '../failure.ts';

export async function status(_context: Context, _operands: string[]): Promise<number> {
  throw new Failure('status is not built yet');
}
