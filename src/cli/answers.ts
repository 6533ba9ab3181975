import { adapters } from '../adapters/index.ts';
import { findAgentAbove } from '../features/answer/agent-above.ts';
import { type Answers, openAnswers } from '../features/answer/index.ts';
import type { Fleet } from '../fleet/fleet.ts';
import type { FleetOptions } from '../fleet/options.ts';
import { localSource } from '../machine/source/local.ts';
import type { Context } from './context.ts';

/** The caller heeds `read_only`. */
export function answersFor(context: Context, options: FleetOptions, fleet: Fleet): Answers {
  const { env, folders, settings } = context;

  async function agentAbove(): Promise<string | undefined> {
    if (settings.demo) return undefined;
    const host = { name: 'local', source: localSource(env), homes: settings.homes };
    return findAgentAbove(process.pid, host, adapters, fleet.state().sessions).finally(() => host.source.close());
  }
  return openAnswers(fleet, { ...options, env, agentAbove, stateFolder: settings.demo ? undefined : folders.state });
}
