import { existsSync, lstatSync, mkdirSync, readlinkSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { sync as writeAtomically } from 'write-file-atomic';
import { assertTouchable, readOwnFile } from '../../machine/own-files.ts';
import { clean } from '../../text/clean.ts';
import { readConfig } from '../config.ts';
import type { Context } from '../context.ts';
import { EXIT, Failure } from '../failure.ts';
import { withChangedEntries, withEntry } from '../hosts-config.ts';
import { entryOf, parseExec, parseHosts, type RemoteHost } from '../values.ts';

export async function hosts(context: Context, [action = 'list', ...names]: string[]): Promise<number> {
  const { settings, flags, env } = context;
  const file = settings.configFile;
  assertTouchable(file);
  const config = existsSync(file) ? readConfig(file) : {};
  const saved = [...(config.hosts ?? []), ...(config.exec ?? [])];
  const given = [...names, ...(flags.exec ?? [])];
  if ((action === 'list') !== (given.length === 0) || (action !== 'add' && flags.exec))
    throw new Failure(
      'use: hosts list, hosts add HOST…, hosts add --exec NAME=COMMAND, or hosts remove NAME…',
      EXIT.usage,
    );

  const width = Math.max(0, ...saved.map(({ name }) => name.length));
  let lines = saved.map(({ name, target, command }) => `${name.padEnd(width)}  ${target ?? `exec: ${command}`}`);
  if (action !== 'list') {
    const before = existsSync(file) ? readOwnFile(file).toString() : '';
    const edit = action === 'add' ? add(before, saved, names, flags.exec ?? []) : remove(before, saved, names);
    if (edit.toml !== before) save(file, edit.toml);
    lines = edit.lines;
  } else if (saved.length === 0) context.warn(`${file} names no host: add one with fleetwatch hosts add HOST`);
  await context.print(lines.map((line) => `${clean(line)}\n`).join(''));
  if (env.FLEETWATCHER_HOSTS?.trim())
    context.warn('FLEETWATCHER_HOSTS is set here, and is used in place of the saved hosts');
  return EXIT.ok;
}

type ConfigEdit = { toml: string; lines: string[] };

function add(
  toml: string,
  saved: readonly RemoteHost[],
  targets: readonly string[],
  commands: readonly RemoteHost[],
): ConfigEdit {
  let all: RemoteHost[];
  try {
    all = commands.reduce((hosts, host) => parseExec(entryOf(host), hosts), parseHosts(targets.join(','), saved));
  } catch (error) {
    throw new Failure(`nothing was added. ${(error as Error).message}`, EXIT.usage);
  }
  const added = all.slice(saved.length);
  return {
    toml: added.reduce((text, host) => withEntry(text, host.command ? 'exec' : 'hosts', entryOf(host)), toml),
    lines: added.length > 0 ? added.map(({ name }) => `Added ${name}.`) : ['It is there already.'],
  };
}

/** A host is named by its name or by its target. */
function remove(toml: string, saved: readonly RemoteHost[], names: readonly string[]): ConfigEdit {
  const gone = names
    .flatMap((list) => list.split(','))
    .map((word) => {
      const host =
        saved.find(({ name }) => name === word) ?? saved.find((each) => [each.target, entryOf(each)].includes(word));
      if (!host) throw new Failure(`no saved host is named ${word}: fleetwatch hosts list shows them`, EXIT.usage);
      return host.name;
    });
  const isGone = (parsed: readonly RemoteHost[]): boolean => parsed.some(({ name }) => gone.includes(name));
  // One entry may hold several hosts, between commas.
  const kept = (entry: string): string =>
    entry
      .split(',')
      .filter((item) => !isGone(parseHosts(item)))
      .join(',');
  return {
    toml: withChangedEntries(withChangedEntries(toml, 'hosts', kept), 'exec', (entry) =>
      isGone(parseExec(entry)) ? '' : entry,
    ),
    lines: gone.map((name) => `Removed ${name}.`),
  };
}

/** A config that is a link into someone's dotfiles stays one, even before the file that it names exists. */
function save(file: string, toml: string): void {
  const isDangling = !existsSync(file) && lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink();
  const path = isDangling ? resolve(dirname(file), readlinkSync(file)) : file;
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeAtomically(path, toml);
  } catch (error) {
    throw new Failure(`${file} was left as it is: ${(error as Error).message}`);
  }
}
