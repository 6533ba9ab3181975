import { existsSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import type { FleetOptions } from '../fleet/options.ts';
import { describeFailure } from './failure.ts';
import type { Flags } from './flags.ts';
import { resolveSettings, type Settings } from './settings.ts';

/** All that the program takes from its process. */
export interface Surroundings {
  stdin: NodeJS.ReadStream;
  stdout: NodeJS.WriteStream;
  stderr: NodeJS.WriteStream;
  env: Readonly<Record<string, string | undefined>>;
  home: string;
  now: () => number;
  /** The bundle that worker threads run. */
  workerScript?: string;
  /** Resolves on the next SIGINT, SIGTERM or SIGHUP, which then no longer ends the process by itself. */
  interrupted: () => Promise<NodeJS.Signals>;
}

export interface Context extends Surroundings {
  flags: Flags;
  settings: Settings;
  /** fleetwatch's own folders, which need not exist. */
  folders: Record<'config' | 'cache' | 'state', string>;
  /** Makes new sources each time. `overrides` is for a dashboard that switches to the demo. */
  fleetOptions: (overrides?: Partial<Settings>) => Promise<FleetOptions>;
  /** Writes to stdout, and resolves once the text has been taken. */
  print: (text: string) => Promise<void>;
  /** One line on stderr, under the program's name. */
  warn: (message: string) => void;
}

/** A command resolves to its exit code. */
export type Handler = (context: Context, operands: string[]) => Promise<number>;

export async function createContext(surroundings: Surroundings, flags: Flags, ignoreConfig = false): Promise<Context> {
  const { env, home } = surroundings;
  // The XDG specification says to ignore a relative path.
  const folder = (base: string | undefined, usual: string): string =>
    join(base && isAbsolute(base) ? base : join(home, usual), 'fleetwatch');
  const folders = {
    config: folder(env.XDG_CONFIG_HOME, '.config'),
    cache: folder(env.XDG_CACHE_HOME, '.cache'),
    state: folder(env.XDG_STATE_HOME, '.local/state'),
  };
  const configFile = join(folders.config, 'config.toml');
  const config = !ignoreConfig && existsSync(configFile) ? (await import('./config.ts')).readConfig(configFile) : {};
  const settings = resolveSettings(flags, surroundings, config, configFile);
  const context: Context = Object.assign(surroundings, {
    flags,
    settings,
    folders,
    fleetOptions: async (overrides?: Partial<Settings>) => {
      const { fleetOptions } = await import('./fleet-options.ts');
      return fleetOptions({ ...settings, ...overrides }, context);
    },
    // A failed write is the business of the stream's error handler.
    print: (text: string) => new Promise<void>((resolve) => surroundings.stdout.write(text, () => resolve())),
    warn: (message: string) => void surroundings.stderr.write(describeFailure(message)),
  });
  return context;
}
