import type { Context } from '../context.ts';
import { Failure } from '../failure.ts';

export async function follow(_context: Context, _operands: string[]): Promise<number> {
  throw new Failure('follow is not built yet');
}
