import type { SessionState } from '../session/state.ts';
import { memoised } from '../text/memo.ts';
import { cut, faint, span, widthOf, type Line, type Style } from './line.ts';

export interface SessionLabel {
  project: string;
  /** Tells apart the sessions that share a project. */
  suffix: string;
}

const MIN_SUFFIX_LENGTH = 6;

/** The names that a session could go by, best first, each with a key that is the same for those that would clash. */
const candidates = memoised(({ host, project, session, presence }: SessionState) => {
  const suffixes = [session.meta.title, session.meta.branch, presence.pane?.windowName, presence.pane?.address];
  return ['', ...suffixes.filter((suffix) => suffix !== undefined && suffix !== '')].map((suffix = '') => ({
    name: { project, suffix },
    clash: `${host}\0${project}\0${suffix}`,
  }));
});

/** Names each of `sessions` by its project and, if that is shared, by the first thing about it that is not. */
export function labeller(sessions: readonly SessionState[]): (state: SessionState) => SessionLabel {
  const owners = new Map<string, SessionState | 'several'>();
  for (const state of sessions)
    for (const { clash } of candidates(state))
      owners.set(clash, (owners.get(clash) ?? state) === state ? state : 'several');
  return (state) =>
    candidates(state).find(({ clash }) => owners.get(clash) === state)?.name ?? {
      project: state.project,
      suffix: idSuffix(state),
    };
}

export function subagentLabel(state: SessionState): SessionLabel {
  return { project: state.session.meta.title ?? `subagent ${idSuffix(state)}`, suffix: '' };
}

// Many ids start with a timestamp, so it is their ends that differ.
const idSuffix = ({ id }: SessionState): string => id.slice(-4);

export const labelText = ({ project, suffix }: SessionLabel): string => (suffix ? `${project}:${suffix}` : project);

/** A name in at most `width` cells. A long project gives way to its suffix, which is what tells it apart. */
export function labelLine({ name, depth }: { name: SessionLabel; depth: number }, width: number, style: Style): Line {
  const branch = depth > 0 ? [faint(`${'  '.repeat(depth - 1)}└ `)] : [];
  const suffix = name.suffix ? [span(`:${name.suffix}`, style)] : [];
  const project = cut([...branch, span(name.project, style)], width - Math.min(widthOf(suffix), MIN_SUFFIX_LENGTH));
  return cut([...project, ...suffix], width);
}
