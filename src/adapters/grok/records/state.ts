import { posix } from 'node:path';
import { unescape } from 'node:querystring';
import type { Source } from '../../../machine/source/source.ts';
import type { Meta } from '../../../session/events.ts';
import { asObject, asText, asTime, type Json, parseJson } from '../../../store/json.ts';
import type { SeenRecords } from '../../shared/repeats.ts';
import { readSmallFile } from '../../shared/small-file.ts';

export interface GrokState {
  /** What the files beside the transcript said when it was opened, until the first record passes it on. */
  pendingMeta?: Meta;
  /** Records older than this were copied from the session that it forks. */
  forkedAt?: number;
  /** When the prompt that is being read began: each of its parts is a record. */
  promptAt?: number;
  /** Why the last retry failed. A rate limit gives its reason nowhere else. */
  failure?: string;
  contextTokens?: number;
  seen: SeenRecords;
  /** The cost of all turns so far; `null` once one's is unknown or not its own. */
  costUsd: number | null;
  /** The latest subagents. */
  spawned: string[];
  /** Those that have not finished. */
  atWork: string[];
  /** The subagents that finished during the turn under way. */
  finished: string[];
  /** The subagents whose usage some turn's total includes. */
  absorbed: string[];
}

export async function openTranscript({ id, path }: { id: string; path: string }, source: Source): Promise<GrokState> {
  const folder = posix.dirname(path);
  const summary = asObject(parseJson(await readSmallFile(source, `${folder}/summary.json`)));
  const described = describe(summary);
  const isSubagent = asText(summary.session_kind)?.startsWith('subagent');
  const origin = asText(summary.parent_session_id);
  const lineage = isSubagent
    ? { parent: (await findParent(id, posix.dirname(folder), source)) ?? origin }
    : { forkedFrom: origin };
  const pendingMeta = { ...described, ...lineage, cwd: described.cwd ?? cwdNamedBy(posix.dirname(folder)) };
  return {
    pendingMeta,
    forkedAt: asTime(summary.forked_at),
    seen: { hashes: [] },
    costUsd: 0,
    spawned: [],
    atWork: [],
    finished: [],
    absorbed: [],
  };
}

/** What a `summary.json` says. */
export function describe(summary: Json): Meta {
  return {
    cwd: asText(asObject(summary.info).cwd),
    title: asText(summary.generated_title) || undefined,
    model: asText(summary.current_model_id),
    branch: asText(summary.head_branch),
    headless: summary.session_kind === 'headless' || undefined,
  };
}

/** Nothing in a subagent's own folder names its parent, whose folder lies beside it. */
async function findParent(id: string, project: string, source: Source): Promise<string | undefined> {
  const [names = []] = await source.list([project]);
  const marks = await source.stat(names.map((name) => `${project}/${name}/subagents/${id}/meta.json`));
  return names.find((_name, index) => marks[index]);
}

/** A very long path is named by a hash instead. */
function cwdNamedBy(project: string): string | undefined {
  const name = posix.basename(project);
  return name.startsWith('%2F') ? unescape(name) : undefined;
}
