import type { Context } from '../context.ts';
import { Failure } from '../failure.ts';

export async function dashboard(_context: Context, _operands: string[]): Promise<number> {
  throw new Failure('dashboard is not built yet');
}
