// An agent can write to its repository's config, and git runs programs that the config names. It also refreshes the
// index as it reads, under a lock that would make the agent's own git fail. Every call here turns both off.
import { KILLED, type Source } from '../../machine/source/source.ts';

/** Runs git commands in one checkout, in one batch. A command that fails gives `undefined`. */
export type Git = (...commands: (readonly string[])[]) => Promise<(string | undefined)[]>;

export type GitRunner = Pick<Source, 'run' | 'runSlow'>;

const ENVIRONMENT = [
  // If fleetwatch was started from a git hook, these would point every call at that repository.
  ...['GIT_DIR', 'GIT_WORK_TREE', 'GIT_INDEX_FILE'].flatMap((name) => ['-u', name]),
  'GIT_OPTIONAL_LOCKS=0',
  'GIT_LITERAL_PATHSPECS=1',
  // A partial clone fetches what it lacks, through the ssh command or the helper that its config names.
  'GIT_NO_LAZY_FETCH=1',
  'GIT_ALLOW_PROTOCOL=none',
];
const SETTINGS = ['core.fsmonitor=', 'core.hooksPath=/dev/null', 'diff.autoRefreshIndex=false', 'core.quotePath=false'];

/** A remote shell drops the NULs that part git's fields, so they travel as unit separators. The exit status follows them. */
const WITHOUT_NULS = String.raw`{ "$@"; printf '\n%d' $?; } | LC_ALL=C tr '\000' '\037'`;

/** For every `git diff`. A submodule has a config of its own, so its files are not looked at. */
export const DIFF = [
  'diff',
  '--no-ext-diff',
  '--no-textconv',
  '--no-color',
  '--ignore-submodules=dirty',
  '--submodule=short',
];

function runner(source: GitRunner, folder: string, settings: readonly string[]): Git {
  const git = [
    'sh',
    '-c',
    WITHOUT_NULS,
    'sh',
    'env',
    ...ENVIRONMENT,
    'git',
    '-C',
    folder,
    ...settings.flatMap((setting) => ['-c', setting]),
  ];
  return async (...commands) => {
    const results = await source.run(commands.map((command) => [...git, ...command]));
    const outputs = commands.map(async (command, at) => {
      // A huge checkout needs longer than a batch allows. The slow way costs a remote host a connection, so it comes second.
      const result = results[at]?.status === KILLED ? await source.runSlow([...git, ...command]) : results[at];
      if (result?.status === KILLED) throw new Error(`git ${command[0]} took too long`);
      const [, output, status] = /^(.*)\n(\d+)$/s.exec(result?.stdout ?? '') ?? [];
      // `diff --no-index` exits 1 to say that the files differ.
      const succeeded = status === '0' || (status === '1' && command.includes('--no-index'));
      return succeeded ? output?.replaceAll('\x1f', '\0') : undefined;
    });
    return Promise.all(outputs);
  };
}

/** The checkout that holds `folder`, if there is one. */
export async function openCheckout(source: GitRunner, folder: string): Promise<{ root: string; git: Git } | undefined> {
  const [top] = await runner(source, folder, SETTINGS)(['rev-parse', '--show-toplevel']);
  const root = top?.replace(/\n$/, '');
  if (!root) return undefined;

  // git passes a changed file through its filter to compare it, and has no one switch for that: each is emptied by name.
  const [keys = ''] = await runner(source, root, SETTINGS)(['config', '-z', '--name-only', '--list']);
  const filters = new Set(keys.split('\0').flatMap((key) => /^filter\..*\./s.exec(key) ?? []));
  if ([...filters].some((filter) => filter.includes('=')))
    throw new Error('a filter in its config cannot be turned off');
  const emptied = [...filters].flatMap((filter) =>
    ['clean=', 'smudge=', 'process=', 'required=false'].map((setting) => filter + setting),
  );
  return { root, git: runner(source, root, [...SETTINGS, ...emptied]) };
}
