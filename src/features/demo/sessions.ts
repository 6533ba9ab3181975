import type { PlayedStep, DemoStep, DemoSession, DemoTool } from '../../adapters/demo.ts';
import { BYTES_PER_TOKEN } from '../../session/reads/hotspots.ts';
import { digest } from '../../text/digest.ts';
import type { TimedStep, Story } from './script.ts';

const OPENING_TOKENS = 18_000;
const TOKENS_PER_STEP = 900;

/** Where and when a story is played. `start` is when second 0 falls. */
export interface StoryPlacement {
  name: string;
  home: string;
  userHome: string;
  pid: number;
  start: number;
  now: number;
}

/** The story so far: its session first, then its subagents'. */
export function sessionsSoFar(story: Story, placement: StoryPlacement): [DemoSession, ...DemoSession[]] {
  const { name, home, userHome, pid, start } = placement;
  const startedAt = start + Math.floor((story.script[0]?.second ?? 0) - 3) * 1000;
  const shared = {
    home,
    cwd: `${userHome}/src/${story.project}${story.worktree ? `-${story.worktree}` : ''}`,
    branch: story.branch ?? 'main',
    process: { pid, startedAt, startTicks: String(startedAt / 10) },
  };
  const main: DemoSession = { ...shared, title: story.title, ...soFar(name, story.script, placement) };
  if (story.exited) main.activity = 'exited';

  const subagents = main.steps.flatMap((step) => {
    if (step.kind !== 'call' || step.tool.type !== 'delegate') return [];
    const { task } = step.tool;
    return {
      ...shared,
      title: task,
      parent: { id: main.id, callId: step.id },
      ...soFar(task, story.subagents?.[task] ?? [], placement),
    };
  });
  return [main, ...subagents];
}

function soFar(
  name: string,
  script: readonly TimedStep[],
  { start, now }: StoryPlacement,
): Pick<DemoSession, 'id' | 'steps' | 'activity' | 'open' | 'at'> {
  const id = idOf(name);
  const steps: PlayedStep[] = [];
  let contextTokens = OPENING_TOKENS;
  for (const [index, { second, ...step }] of script.entries()) {
    const at = start + Math.round(second * 1000);
    if (at > now) break;
    contextTokens = step.kind === 'compaction' ? 2 * OPENING_TOKENS : contextTokens + tokensOf(step);
    const first = 'tool' in step ? script.findIndex((other) => 'tool' in other && other.tool === step.tool) : index;
    steps.push({ ...step, id: `${id.slice(0, 8)}-${first}`, at, contextTokens });
  }
  const last = steps.at(-1);
  return { id, steps, at: last?.at ?? start, activity: activityAfter(last), open: openAfter(last) };
}

function tokensOf(step: DemoStep): number {
  return TOKENS_PER_STEP + (step.kind === 'result' ? Math.round(step.output.length / BYTES_PER_TOKEN) : 0);
}

function activityAfter(step: PlayedStep | undefined): DemoSession['activity'] {
  if (!step || step.kind === 'reply' || step.kind === 'limit') return 'resting';
  return step.kind === 'call' && step.tool.asks ? 'blocked' : 'working';
}

function openAfter(step: PlayedStep | undefined): DemoTool | undefined {
  return step?.kind === 'call' || step?.kind === 'approval' ? step.tool : undefined;
}

/** The same in every run, so that an id from one command works in the next. */
export function idOf(name: string): string {
  return digest(name).replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-4$3-8$4-$5');
}
