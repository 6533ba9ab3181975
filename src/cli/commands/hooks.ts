import type { Context } from '../context.ts';
import { Failure } from '../failure.ts';

export async function hooks(_context: Context, _operands: string[]): Promise<number> {
  throw new Failure('hooks is not built yet');
}
