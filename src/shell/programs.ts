import { WHOLE_FILE } from './command.ts';
import { applyPatch, copy, edit, formatter, interpreter, perl, git } from './editors.ts';
import { namedExtent } from './extent.ts';
import { splitArguments, type Word } from './words.ts';
import { bat, head, pager, rtkRead, tail } from './readers.ts';
import { CURRENT_FOLDER, UNNAMED_FILES, type Behaviour } from './behaviour.ts';
import { awk, sed } from './sed-and-awk.ts';

/** `input` is the text of a here-document. */
type ProgramModel = (words: Word[], input: string | undefined, name: string) => Behaviour;

const OTHER: Behaviour = { kind: 'task', category: 'other' };
const SEARCH: Behaviour = { kind: 'task', category: 'search' };
const BUILD: Behaviour = { kind: 'task', category: 'build/test' };

const mentions = (words: Word[], ...texts: string[]): boolean => words.some(({ text }) => texts.includes(text));
const operands = (words: Word[]): Word[] => splitArguments(words).operands;

/** Each row is the programs' names, and what they do. */
const PROGRAMS: [string, ProgramModel][] = [
  ['cat', pager()],
  ['nl', pager('b', 'd', 'f', 'h', 'i', 'l', 'n', 's', 'v', 'w')],
  ['less more', pager('p', 'x', 'z', 'b', 'j', 'P')],
  ['bat batcat', bat],
  ['head', head],
  ['tail', tail],
  ['sed gsed', sed],
  ['awk gawk mawk', awk],
  ['rtk', (words) => rtkRead(words.slice(1))],

  ['tee', (words) => ({ kind: 'filter', extent: WHOLE_FILE, copies: operands(words) })],
  ['sort uniq cut tr wc jq yq column tac rev fold fmt expand xxd od hexdump base64 strings read', filter],

  ['rg grep egrep fgrep ugrep ag ack ast-grep fd fdfind locate', () => SEARCH],
  ['find', find],
  ['git', git],

  ['apply_patch applypatch', applyPatch],
  ['patch ed', () => edit([UNNAMED_FILES])],
  ['rm unlink truncate', (words) => edit(splitArguments(words, ['s']).operands)],
  ['mv', (words) => edit(operands(words))],
  ['cp ln install', copy],
  ['perl ruby', perl],
  ['python python3 node', interpreter],

  ['gofmt goimports shfmt prettier', (words) => formatter(mentions(words, '-w', '--write'), words)],
  ['eslint oxlint stylelint golangci-lint', (words) => formatter(mentions(words, '--fix'), words)],
  ['clang-format', (words) => formatter(mentions(words, '-i'), words)],
  ['black isort rustfmt', (words) => formatter(!mentions(words, '--check', '--diff'), words)],
  ['npm pnpm yarn bun deno cargo go make just ruff biome dotnet mix uv poetry', taskRunner],
  [
    'pytest unittest tox nox mypy pyright flake8 pylint jest vitest mocha playwright tsc vite webpack esbuild turbo nx ' +
      'cmake ctest ninja meson bazel gcc g++ cc clang clang++ rustc javac mvn mvnw gradle gradlew sbt swift xcodebuild ' +
      'zig rake rspec phpunit gosec govulncheck shellcheck',
    () => BUILD,
  ],

  [
    'echo printf pwd true false : test [ set export unset local declare source . sleep wait exit disown mkdir trap',
    () => ({ kind: 'setup' }),
  ],
];

const BY_NAME = new Map(PROGRAMS.flatMap(([names, program]) => names.split(' ').map((name) => [name, program])));

export function behaviourOf(name: string, words: Word[], input: string | undefined): Behaviour {
  return BY_NAME.get(name)?.(words, input, name) ?? OTHER;
}

function filter(words: Word[], _input: unknown, name: string): Behaviour {
  return { kind: 'filter', extent: namedExtent([name, ...words.map(({ text }) => text)].join(' ')) };
}

function find(words: Word[]): Behaviour {
  const runs = words.findIndex(({ text }) => text === '-exec' || text === '-execdir');
  const inPlace = runs >= 0 && mentions(words.slice(runs), 'sed', 'perl') && mentions(words.slice(runs), '-i', '-pi');
  return inPlace || mentions(words, '-delete') ? edit([UNNAMED_FILES]) : SEARCH;
}

/** It builds and tests, unless the task is one that formats. */
function taskRunner(words: Word[]): Behaviour {
  const formats = words.some(({ text }) => /^(fmt|format|fix|--fix|--write|\w+:fix)$/.test(text));
  return formats && !mentions(words, '--check') ? edit([CURRENT_FOLDER]) : BUILD;
}
