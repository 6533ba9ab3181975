import { bashScript } from '../completions/bash.ts';
import { fishScript } from '../completions/fish.ts';
import { zshScript } from '../completions/zsh.ts';
import type { Context } from '../context.ts';
import { EXIT } from '../failure.ts';

const SCRIPTS = { bash: bashScript, zsh: zshScript, fish: fishScript };

export async function completions(context: Context, [shell]: string[]): Promise<number> {
  await context.print(SCRIPTS[shell as keyof typeof SCRIPTS]());
  return EXIT.ok;
}
