import type { Context } from '../context.ts';
import { Failure } from '../failure.ts';

export async function exportSession(_context: Context, _operands: string[]): Promise<number> {
  throw new Failure('export is not built yet');
}
