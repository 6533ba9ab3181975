import type { Beat, Deed, Take, Tool } from '../../adapters/demo.ts';
import { BYTES_PER_TOKEN } from '../../session/reads/hotspots.ts';
import { digest } from '../../text/digest.ts';
import type { Cue, Story } from './script.ts';

const OPENING_TOKENS = 18_000;
const TOKENS_PER_DEED = 900;

/** Where and when a story is played. `start` is when second 0 falls. */
export interface Setting {
  name: string;
  home: string;
  userHome: string;
  pid: number;
  start: number;
  now: number;
}

/** The story so far: its session first, then its subagents'. */
export function takesOf(story: Story, setting: Setting): [Take, ...Take[]] {
  const { name, home, userHome, pid, start } = setting;
  const startedAt = start + Math.floor((story.script[0]?.second ?? 0) - 3) * 1000;
  const shared = {
    home,
    cwd: `${userHome}/src/${story.project}`,
    branch: story.branch ?? 'main',
    process: { pid, startedAt, startTicks: String(startedAt / 10) },
  };
  const main: Take = { ...shared, title: story.title, ...soFar(name, story.script, setting) };
  if (story.exited) main.activity = 'exited';

  const subagents = main.beats.flatMap((beat) => {
    if (beat.kind !== 'call' || beat.tool.type !== 'delegate') return [];
    const { task } = beat.tool;
    return {
      ...shared,
      title: task,
      parent: { id: main.id, callId: beat.id },
      ...soFar(task, story.subagents?.[task] ?? [], setting),
    };
  });
  return [main, ...subagents];
}

function soFar(
  name: string,
  script: readonly Cue[],
  { start, now }: Setting,
): Pick<Take, 'id' | 'beats' | 'activity' | 'open' | 'at'> {
  const id = idOf(name);
  const beats: Beat[] = [];
  let contextTokens = OPENING_TOKENS;
  for (const [index, { second, ...deed }] of script.entries()) {
    const at = start + Math.round(second * 1000);
    if (at > now) break;
    contextTokens = deed.kind === 'compaction' ? 2 * OPENING_TOKENS : contextTokens + tokensOf(deed);
    const first = 'tool' in deed ? script.findIndex((cue) => 'tool' in cue && cue.tool === deed.tool) : index;
    beats.push({ ...deed, id: `${id.slice(0, 8)}-${first}`, at, contextTokens });
  }
  const last = beats.at(-1);
  return { id, beats, at: last?.at ?? start, activity: activityAfter(last), open: openAfter(last) };
}

function tokensOf(deed: Deed): number {
  return TOKENS_PER_DEED + (deed.kind === 'result' ? Math.round(deed.output.length / BYTES_PER_TOKEN) : 0);
}

function activityAfter(beat: Beat | undefined): Take['activity'] {
  if (!beat || beat.kind === 'reply' || beat.kind === 'limit') return 'resting';
  return beat.kind === 'call' && beat.tool.asks ? 'blocked' : 'working';
}

function openAfter(beat: Beat | undefined): Tool | undefined {
  return beat?.kind === 'call' || beat?.kind === 'approval' ? beat.tool : undefined;
}

/** The same in every run, so that an id from one command works in the next. */
function idOf(name: string): string {
  return digest(name).replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-4$3-8$4-$5');
}
