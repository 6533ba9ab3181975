import type { Context } from '../context.ts';
import { Failure } from '../failure.ts';

export async function completions(_context: Context, _operands: string[]): Promise<number> {
  throw new Failure('completions is not built yet');
}
