// What Grok shows in its pane. The title keeps its spinner after a turn has failed, so it is trusted only to confirm a request.
import { parseToml } from '../../store/formats.ts';
import { asObject } from '../../store/json.ts';
import type { Pane } from '../../machine/terminals/terminal.ts';
import type { Signal } from '../../session/presence.ts';
import type { ObserveContext } from '../observation.ts';
import type { Agent } from '../shared/agents.ts';

/** Where a person can be asked. In a home whose processes cannot be seen, nothing is known of it. */
export interface Terminal {
  agent?: Agent;
  pane?: Pane;
}

const PROMPTS = [
  [/Do you trust the contents of this directory\?/, 'trust this folder'],
  [/Login with |Approve in your browser|Waiting for login|Paste your token/, 'sign in'],
] as const;
const OPTIONS = /^\s*┃ +\d \([●○]\) /m;
const REVIEWS = /--permission-mode[= ]auto\b/;
/** By default the reviewer gives up after 30 seconds, and the person is asked. */
const TIME_TO_REVIEW = 31_000;
const TIME_TO_LAUNCH = 5000;

/** What holds up an agent that has no session, which it would otherwise have made at launch. */
export async function launchSignal(
  scene: ObserveContext,
  { agent, pane }: Terminal & { agent: Agent },
): Promise<Signal | undefined> {
  if (pane) {
    const screen = (await scene.inspector.paneText(pane)) ?? '';
    const message = PROMPTS.find(([words]) => words.test(screen))?.[1];
    return message === undefined ? undefined : { activity: 'blocked', because: 'its pane shows a dialog', message };
  }
  if (scene.now - agent.process.startedAt < TIME_TO_LAUNCH) return undefined;
  return {
    activity: 'blocked',
    because: 'it has no pane, and has opened no session',
    message: 'trust this folder or sign in',
    doubtful: true,
  };
}

/** In `auto` mode a model reviews each request first, and the log does not say when it passes one on. */
export async function whoDecides(
  scene: ObserveContext,
  { agent, pane }: Terminal,
  waited: number,
): Promise<'person' | 'reviewer' | 'unknown'> {
  if (!agent) return 'unknown';
  // The title blinks while the terminal is out of focus.
  if (pane && (pane.title.includes('Action Required') || OPTIONS.test((await scene.inspector.paneText(pane)) ?? '')))
    return 'person';
  const mayReview =
    pane !== undefined ||
    REVIEWS.test(agent.args.join(' ')) ||
    asObject(parseToml(await scene.files.text(`${scene.home}/config.toml`)).ui).permission_mode === 'auto';
  if (!mayReview) return 'person';
  return waited < TIME_TO_REVIEW ? 'reviewer' : 'unknown';
}
