import { posix } from 'node:path';

/** How a vendor's CLI is installed. */
export interface Program {
  /** The command that people type. */
  command: string;
  /** The npm package whose scripts an interpreter may be running, such as `@scope/name`. */
  npmPackage?: string;
}

const INTERPRETER = /^(node(js|\d+)?|bun|deno)$/;
const OPTION_WITH_VALUE = /^(-r|--require|--import|--loader|--experimental-loader|-C|--conditions)$/;
/** What a download may add to a command's name: `-1.2.3`, `-x86_64-apple-darwin`, `-linux-x64`, `.js`. */
const RELEASE_SUFFIX =
  /^(-v?\d[\w.-]*|-(x86_64|aarch64)-[\w-]+|-(linux|darwin|macos)-(x64|x86_64|arm64|aarch64))?(\.[cm]?js|\.exe)?$/;
const VERSION = /^v?\d+\.\d+/;

/**
 * The arguments that `argv` gives to the program, or `undefined` if it runs something else. `npx` and wrapper scripts
 * are something else: the program itself is found below them.
 */
export function argumentsTo(program: Program, argv: readonly string[]): string[] | undefined {
  const interpreted = INTERPRETER.test(posix.basename(argv[0] ?? ''));
  const at = interpreted ? scriptIndex(argv) : 0;
  const path = argv[at];
  if (path === undefined) return undefined;
  const packaged = interpreted && program.npmPackage !== undefined && path.includes(`/${program.npmPackage}/`);
  // A process that renames itself pads what was its command line with empty words.
  return packaged || isNamed(path, program.command) ? argv.slice(at + 1).filter(Boolean) : undefined;
}

function scriptIndex(argv: readonly string[]): number {
  let at = 1;
  while (argv[at]?.startsWith('-')) at += OPTION_WITH_VALUE.test(argv[at] ?? '') ? 2 : 1;
  return at;
}

function isNamed(path: string, command: string): boolean {
  const name = posix.basename(path);
  if (name.startsWith(command)) return RELEASE_SUFFIX.test(name.slice(command.length));
  return VERSION.test(name) && path.includes(`${command}/versions/`);
}
