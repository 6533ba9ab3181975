import type { Context } from '../context.ts';
import { Failure } from '../failure.ts';

export async function wait(_context: Context, _operands: string[]): Promise<number> {
  throw new Failure('wait is not built yet');
}
