import { MAC_PACKAGE_PATH, type Source } from '../../machine/source/source.ts';
import { asNumber, asObject, asObjects, asText, parseJson } from '../../store/json.ts';

export interface PullRequest {
  number: number;
  /** `open`, `merged` or `closed`. */
  state: string;
  url: string;
  title: string;
  checks: { name: string; result: 'passed' | 'failed' | 'pending' }[];
}

const GH = `cd "$1" && PATH=$PATH:${MAC_PACKAGE_PATH} GH_PROMPT_DISABLED=1 exec gh pr view --json number,state,url,title,statusCheckRollup`;
const PASSED = ['SUCCESS', 'NEUTRAL', 'SKIPPED'];
const PENDING = ['', 'PENDING', 'EXPECTED'];

/** The pull request of a checkout's branch, or `undefined` if it has none or `gh` cannot say. */
export async function findPullRequest(source: Pick<Source, 'runSlow'>, root: string): Promise<PullRequest | undefined> {
  const { stdout } = await source.runSlow(['sh', '-c', GH, 'sh', root]);
  // A remote shell's start-up files may print lines of their own first.
  const found = asObject(parseJson(stdout.slice(stdout.lastIndexOf('\n{') + 1)));
  const number = asNumber(found.number);
  if (number === undefined) return undefined;
  const checks = asObjects(found.statusCheckRollup).map((check): PullRequest['checks'][number] => {
    // A check run has a name and a conclusion; a commit status has a context and a state.
    const outcome = asText(check.conclusion) ?? asText(check.state) ?? '';
    const result = PASSED.includes(outcome) ? 'passed' : PENDING.includes(outcome) ? 'pending' : 'failed';
    return { name: asText(check.name) ?? asText(check.context) ?? 'a check', result };
  });
  const [state = '', url = '', title = ''] = [found.state, found.url, found.title].map(asText);
  return { number, state: state.toLowerCase(), url, title, checks };
}
