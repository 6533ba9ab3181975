// All that a vendor's `claims`, `activity` and `dialogs` build on.
export type { Signal } from '../../session/presence.ts';
export type { OpenCall } from '../../session/session.ts';
export type { FollowedSession, SessionObservation } from '../observation.ts';
export { type Agent, argumentsTo, descendants, hasFlag, type ProgramRule } from './agents.ts';
export * from './evidence.ts';
export type * from './liveness.ts';
export { observeWith } from './observe.ts';
export { callShownIn, type DialogRules, meaningOf, type OwnPane, type Patterns } from './pane.ts';
