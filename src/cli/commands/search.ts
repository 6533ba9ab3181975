import { search as searchHistory } from '../../features/history/search/index.ts';
import { splitWords } from '../../features/history/search/words.ts';
import { inertJson } from '../../text/inert-json.ts';
import type { Context } from '../context.ts';
import { EXIT, Failure } from '../failure.ts';
import { ProjectFilter, withProgress } from '../scanning.ts';
import { reportOutages } from '../warnings.ts';

const MAX_WORDS = 20;
const MAX_WORD_LENGTH = 500;

export async function search(context: Context, operands: string[]): Promise<number> {
  const { flags, stdout } = context;
  const words = splitWords(operands);
  if (words.length === 0) throw new Failure('there is no word to search for', EXIT.usage);
  if (words.length > MAX_WORDS || words.some(({ length }) => length > MAX_WORD_LENGTH))
    throw new Failure(`a search takes at most ${MAX_WORDS} words of ${MAX_WORD_LENGTH} characters`, EXIT.usage);

  const options = await context.fleetOptions({ since: flags.since ?? Infinity });
  const query = { words, toolOutput: flags.toolOutput ?? false };
  const { found: everywhere, hosts } = await withProgress(context, (listener) =>
    searchHistory(options, query, listener),
  );
  const projects = new ProjectFilter(context);
  const found = everywhere.filter(projects.accepts);
  projects.warnIfNoneMatched('match');

  if (flags.json) {
    const json = found.map(({ id, vendor, host, project, matches }) => ({
      session_id: id,
      vendor,
      source: host,
      project,
      matches: matches.map(({ at, role, snippet }) => ({ at: at === undefined ? null : at / 1000, role, snippet })),
    }));
    await context.print(`${inertJson(json, 2)}\n`);
  } else if (found.length > 0) {
    const [{ searchLines }, { printed, wantsColour }] = await Promise.all([
      import('../../view/history/search.ts'),
      import('../../view/paint.ts'),
    ]);
    const width = (stdout.isTTY && stdout.columns) || Infinity;
    await context.print(printed(searchLines(found, words, width, context.now()), wantsColour(context)));
  } else if (everywhere.length === 0) {
    context.warn(`nothing matches${query.toolOutput ? '' : '; --tool-output also looks in what tools printed'}`);
  }
  return reportOutages(context, hosts) || (found.length > 0 ? EXIT.ok : EXIT.failed);
}
