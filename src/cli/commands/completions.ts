import { bashScript } from '../completions/bash.ts';
import { fishScript } from '../completions/fish.ts';
import { outlineOf } from '../completions/outline.ts';
import { zshScript } from '../completions/zsh.ts';
import type { CommandSpec, Handler } from '../context.ts';
import { EXIT } from '../failure.ts';

const SCRIPTS = { bash: bashScript, zsh: zshScript, fish: fishScript };

export function completionsOf(root: CommandSpec, commands: Readonly<Record<string, CommandSpec>>): Handler {
  return async (context, [shell]) => {
    await context.print(SCRIPTS[shell as keyof typeof SCRIPTS](outlineOf(root, commands)));
    return EXIT.ok;
  };
}
