// What `audit`, `search` and `usage` share around their scan.
import type { ScanListener } from '../features/history/scan/index.ts';
import { progressBar } from '../view/audit/progress.ts';
import type { Context } from './context.ts';

const MAX_LISTED_PROJECTS = 20;

/** Runs a scan under a progress bar, and then names on stderr each file that could not be read in full. */
export async function withProgress<Result>(
  context: Context,
  work: (listener: Pick<Required<ScanListener>, 'onProblem' | 'onProgress'>) => Promise<Result>,
): Promise<Result> {
  const progress = progressBar(context.stderr, context.now);
  const problems: string[] = [];
  const onProblem = (host: string, path: string, problem: string): void =>
    void problems.push(`${host === 'local' ? '' : `${host}:`}${path}: ${problem}`);
  const result = await work({ onProblem, onProgress: progress.update }).finally(progress.clear);
  for (const problem of problems.sort()) context.warn(problem);
  return result;
}

/** Applies `--project`. */
export class ProjectFilter {
  readonly #context: Context;
  readonly #others = new Set<string>();
  #hasMatched = false;

  constructor(context: Context) {
    this.#context = context;
  }

  readonly accepts = ({ project }: { project: string }): boolean => {
    const wanted = this.#context.flags.project;
    const matches = wanted === undefined || project.toLowerCase() === wanted.trim().toLowerCase();
    if (!matches) this.#others.add(project);
    this.#hasMatched ||= matches;
    return matches;
  };

  /** The name may be mistyped, so this lists the projects that were passed over. */
  warnIfNoneMatched(what = 'session'): void {
    if (this.#hasMatched || this.#others.size === 0) return;
    const names = [...this.#others].filter(Boolean).sort();
    const listed = names.slice(0, MAX_LISTED_PROJECTS).join(', ') + (names.length > MAX_LISTED_PROJECTS ? ', …' : '');
    this.#context.warn(`no ${what} is in the project "${this.#context.flags.project}"; there are ${listed}`);
  }
}
