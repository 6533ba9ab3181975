// Kimi Code holds no transcript open, leaves no pid behind, and overwrites its own arguments. Its pane has the session's title.
import {
  type Claims,
  type FollowedSession,
  type LivenessContext,
  nobody,
  type ProgramRule,
} from '../liveness/index.ts';
import { isWrittenSince, matchByFolder, type Recognise } from '../liveness/matching.ts';
import { titleOf } from './facts.ts';
import type { KimiState } from './records.ts';
import { agentNameOf, home } from './store.ts';

/** The notice stays on screen, but a session adds its id above it, and its prompts below. */
const UNUSED = /^(?![^]*(session_|✨))[^]*No session yet/;
/** A pane's title is cut to this many characters. */
const MAX_TITLE_CHARS = 32;

export const program: ProgramRule = {
  command: 'kimi',
  npmPackage: '@moonshot-ai/kimi-code',
  hidesArguments: true,
  home,
};

/** A claim's mark says whether it is only a guess. */
export async function claims({ agents, sessions, files }: LivenessContext<KimiState>): Promise<Claims<boolean>> {
  const mains = [...sessions.values()].filter(({ file }) => agentNameOf(file.path) === 'main');
  const recognise: Recognise<KimiState> = async (agent, inFolder) => {
    const shown = agent.pane?.title.trim();
    const titles = await Promise.all(inFolder.map((each) => titleOf(each, files)));
    const titled = inFolder.filter((_, index) => shown && isShownAs(titles[index], shown));
    const [session] = titled;
    if (!session) {
      const isUnused = inFolder.length > 0 && UNUSED.test((await agent.pane?.text()) ?? '');
      return isUnused ? { session, because: 'its pane shows no session' } : undefined;
    }
    // Two sessions that began with the same words have the same title.
    if (titled.filter((each) => isWrittenSince(each, agent)).length > 1) return undefined;

    // `/new` opens a session at once, and leaves the old title up until the first prompt.
    const blank = inFolder.slice(0, inFolder.indexOf(session)).filter(isBlank);
    const screen = blank.length > 0 ? await agent.pane?.text() : undefined;
    return { session: blank.find(({ id }) => screen?.includes(id)) ?? session, because: "a process's pane shows it" };
  };
  const matches = await matchByFolder(agents, mains, recognise);
  return {
    claims: matches.map((match) => ({ ...match, mark: match.isGuess })),
    known: mains.filter(isBlank).map(({ id }) => [id, { hidden: true }]),
    others: nobody('no kimi process in its folder has it open'),
  };
}

/** It was opened, and never used. */
function isBlank({ session }: FollowedSession): boolean {
  return session.startedAt !== undefined && !session.turn && !session.lastPrompt && session.badLines === 0;
}

function isShownAs(title: string | undefined, paneTitle: string): boolean {
  return title?.trim().slice(0, MAX_TITLE_CHARS).trim() === paneTitle;
}
