import type { Context } from '../context.ts';
import { Failure } from '../failure.ts';

export async function serve(_context: Context, _operands: string[]): Promise<number> {
  throw new Failure('serve is not built yet');
}
