import type { Machine } from '../../machine/source/source.ts';

export function home(user: Pick<Machine, 'home' | 'env'>): string {
  return user.env.COPILOT_HOME || `${user.home}/.copilot`;
}
