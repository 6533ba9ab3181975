import type { Context } from '../context.ts';
import { Failure } from '../failure.ts';

export async function doctor(_context: Context, _operands: string[]): Promise<number> {
  throw new Failure('doctor is not built yet');
}
