import type { Machine } from '../../machine/source/source.ts';

/** A session's file is named for only this much of its id. */
export const SHORT_ID_LENGTH = 8;

export function home(user: Pick<Machine, 'home' | 'env'>): string {
  return `${user.env.GEMINI_CLI_HOME || user.home}/.gemini`;
}
