// Builders for the demo's stories. A story is the script of one made-up session.
import type { DemoStep, DemoTool } from '../../adapters/demo.ts';
import type { Todo } from '../../session/events.ts';

export interface Story {
  /** Runs on the pretend remote host. */
  remote?: boolean;
  project: string;
  /** Works in a linked worktree of this name. */
  worktree?: string;
  branch?: string;
  title?: string;
  /** Its agent has quit. */
  exited?: boolean;
  script: TimedStep[];
  /** By the task that each is given. */
  subagents?: Record<string, TimedStep[]>;
}

/** `second` counts from when the demo starts, so the past is negative. */
export type TimedStep = DemoStep & { second: number };

export const MINUTE = 60;
export const HOUR = 60 * MINUTE;

const CODE = [
  'export async function settle(event: LedgerEvent, attempt: number) {',
  '  const previous = await store.find(event.id);',
  '  if (previous) return previous;',
  '  return store.insert({ ...event, attempt });',
  '}',
];

/** Spreads steps evenly from one second to another, except that a result in between comes soon after its call. */
export function during(from: number, to: number, ...steps: (DemoStep | DemoStep[])[]): TimedStep[] {
  const all = steps.flat();
  const gap = (to - from) / Math.max(1, all.length - 1);
  return all.map((step, index) => {
    const takes = step.kind === 'result' && index > 0 && index < all.length - 1 ? durationOf(step) : gap;
    return { ...step, second: from + gap * (index - 1) + Math.min(gap, takes) };
  });
}

function durationOf({ tool, output }: DemoStep & { kind: 'result' }): number {
  return tool.type === 'run' ? 1 + output.length / 300 : 0.2;
}

export function at(second: number, ...steps: (DemoStep | DemoStep[])[]): TimedStep[] {
  return during(second, second, ...steps);
}

export const prompt = (text: string): DemoStep => ({ kind: 'prompt', text });
export const remark = (text: string): DemoStep => ({ kind: 'remark', text });
export const reply = (text: string): DemoStep => ({ kind: 'reply', text });
export const call = (tool: DemoTool): DemoStep => ({ kind: 'call', tool });
export const approve = (tool: DemoTool): DemoStep => ({ kind: 'approval', tool });
export const result = (tool: DemoTool, output = '', exitCode = 0): DemoStep => ({
  kind: 'result',
  tool,
  output,
  exitCode,
});

/** Gives the plan as it stands with so many steps done. */
export function plan(...steps: string[]): (done: number) => DemoStep {
  const status = (index: number, done: number): Todo['status'] =>
    index < done ? 'completed' : index === done ? 'in_progress' : 'pending';
  return (done) => ({ kind: 'plan', todos: steps.map((text, index) => ({ text, status: status(index, done) })) });
}

export function run(command: string, output: string, exitCode = 0): DemoStep[] {
  return use({ type: 'run', command }, output, exitCode);
}

/** What a test runner prints. */
export function passes(count: number): string {
  const lines = Array.from(
    { length: count },
    (_, index) => `  ✓ case ${index + 1} behaves as its specification says (${3 + (index % 9)} ms)\n`,
  );
  return `${lines.join('')}${count} passed\n`;
}

export function read(path: string, first: number, last: number): DemoStep[] {
  const lines = Array.from({ length: last - first + 1 }, (_, index) => `${CODE[(first + index) % CODE.length]}\n`);
  return use({ type: 'read', path, first, last }, lines.join(''));
}

export function edit(path: string, before: string, after: string): DemoStep[] {
  return use({ type: 'edit', path, before, after });
}

export function times(count: number, steps: () => DemoStep[]): DemoStep[] {
  return Array.from({ length: count }, steps).flat();
}

function use(tool: DemoTool, output?: string, exitCode?: number): DemoStep[] {
  return [call(tool), result(tool, output, exitCode)];
}
