import type { Context } from '../context.ts';
import { Failure } from '../failure.ts';

export async function run(_context: Context, _operands: string[]): Promise<number> {
  throw new Failure('run is not built yet');
}
