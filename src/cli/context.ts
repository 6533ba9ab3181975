import type { Argument, Option } from 'commander';
import { existsSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import type { FleetOptions } from '../fleet/options.ts';
import { type PriceSettings, usePrices } from '../session/pricing/prices.ts';
import { canTouch } from '../machine/own-files.ts';
import { describeFailure } from './failure.ts';
import type { Flags } from './flags.ts';
import type { ProcessIo } from './process-io.ts';
import { type OwnFolders, ownPrices, resolveSettings, type Settings } from './settings.ts';

export interface Context extends ProcessIo {
  flags: Flags;
  settings: Settings;
  folders: OwnFolders;
  /** Already in use in this thread. A worker thread must pass them to `usePrices`. */
  prices: Required<PriceSettings>;
  /** Makes new sources each time. `overrides` is for a dashboard that switches to the demo. */
  fleetOptions: (overrides?: Partial<Settings>) => Promise<FleetOptions>;
  /** Writes to stdout, and resolves once the text has been taken. */
  print: (text: string) => Promise<void>;
  /** One line on stderr, under the program's name. */
  warn: (message: string) => void;
}

/** A command resolves to its exit code. */
export type Handler = (context: Context, operands: string[]) => Promise<number>;

export interface CommandSpec {
  summary: string;
  operands?: Argument[];
  options?: () => Option[];
  /** Everything from its first operand on is an operand, even if it looks like a flag. */
  passThrough?: boolean;
  /** No setting bears on it, so a mistake in the config file must not stop it. */
  ignoresConfig?: boolean;
  /** A command's code is loaded only when it runs. */
  load: (flags: Flags, interactive: boolean) => Promise<Handler>;
}

export async function createContext(io: ProcessIo, flags: Flags, ignoreConfig = false): Promise<Context> {
  const { env, home } = io;
  // The XDG specification says to ignore a relative path.
  const folder = (base: string | undefined, usual: string): string =>
    join(base && isAbsolute(base) ? base : join(home, usual), 'fleetwatch');
  const folders = {
    config: folder(env.XDG_CONFIG_HOME, '.config'),
    cache: folder(env.XDG_CACHE_HOME, '.cache'),
    state: folder(env.XDG_STATE_HOME, '.local/state'),
  };
  const configFile = join(folders.config, 'config.toml');
  const isStalled = !ignoreConfig && !canTouch(configFile);
  if (isStalled)
    io.stderr.write(describeFailure(`${configFile} is left unread, and answering is off: its mount does not answer`));
  const isReadable = !ignoreConfig && !isStalled && existsSync(configFile);
  // A file that cannot be read may well say `read_only`.
  const config = isReadable ? (await import('./config.ts')).readConfig(configFile) : { read_only: isStalled };
  const settings = resolveSettings(flags, io, config, configFile);
  const prices = { own: ownPrices(config), listFile: join(folders.state, 'prices.json') };
  usePrices(prices);
  return Object.assign(io, {
    prices,
    flags,
    settings,
    folders,
    fleetOptions: async (overrides?: Partial<Settings>) => {
      const { fleetOptions } = await import('./fleet-options.ts');
      return fleetOptions({ ...settings, ...overrides }, folders, io);
    },
    // main.ts handles a failed write, as the stream's error.
    print: (text: string) => new Promise<void>((resolve) => io.stdout.write(text, () => resolve())),
    warn: (message: string) => void io.stderr.write(describeFailure(message)),
  });
}
