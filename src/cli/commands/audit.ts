import type { Context } from '../context.ts';
import { Failure } from '../failure.ts';

export async function audit(_context: Context, _operands: string[]): Promise<number> {
  throw new Failure('audit is not built yet');
}
