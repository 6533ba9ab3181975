import { databaseFiles, databaseStore } from '../../store/sqlite/store.ts';
import type { Adapter } from '../adapter.ts';
import { observeWith, type ProgramRule } from '../liveness/index.ts';
import { activity } from './activity.ts';
import { claims, LOG } from './claims.ts';
import { type OpenCodeState, read } from './records/index.ts';
import { layoutOf } from './store.ts';
import { withWindows } from './window.ts';

const TOOL =
  /^(agent|auth|completion|console|db|debug|export|generate|github|import|mcp|models|plugin|providers|session|stats|uninstall|upgrade|x|-h|--help|-v|--version)$/;

/** `vendor` also names the command, its folder, its database and the variable that moves that. */
export function openCodeAdapter(vendor: string, npmPackage: string): Adapter<OpenCodeState> {
  const layout = layoutOf(`${vendor}.db`);
  const home: Adapter['home'] = (user) => `${user.env.XDG_DATA_HOME || `${user.home}/.local/share`}/${vendor}`;
  const program: ProgramRule = {
    command: vendor,
    npmPackage,
    home,
    isTool: ([first = '']) => TOOL.test(first),
    isHeadless: ([first = '']) => /^(run|serve|web|acp)$/.test(first),
  };
  return {
    vendor,
    homeVariable: 'XDG_DATA_HOME',
    home,
    movedTo: (env) => env[`${vendor.toUpperCase()}_DB`],
    folders: [...databaseFiles(layout), LOG],
    store: databaseStore(layout),
    recognises: () => false,
    open: () => ({ request: {} }),
    read,
    observe: observeWith({
      program,
      claims: async (context) => withWindows(vendor, await claims(context), context),
      activity,
      dialogs: { startup: () => undefined },
    }),
    resume: (id) => [vendor, '--session', id],
  };
}

export const opencode = openCodeAdapter('opencode', 'opencode-ai');
