import { Option } from 'commander';
import type { UsageGrouping } from '../features/history/usage/groupings.ts';
import type { Choice } from '../session/reply.ts';
import { parseExec, parseHosts, parseSince, parseVendors, type RemoteHost, DEFAULT_SINCE, VENDORS } from './values.ts';

/** Every flag as parsed, with lengths of time in ms. Those that the config file can also set are in `Settings`. */
export interface Flags {
  since?: number;
  vendors?: string[];
  host?: RemoteHost[];
  exec?: RemoteHost[];
  local?: boolean;
  demo?: boolean;
  cache?: boolean;
  model?: boolean;
  summarizeAll?: boolean;
  summaryCommand?: string;
  notify?: boolean;
  notifyCommand?: string;
  once?: boolean;
  json?: boolean;
  follow?: boolean;
  popup?: boolean;
  mouse?: boolean;
  project?: string;
  unclear?: boolean;
  toolOutput?: boolean;
  by?: UsageGrouping;
  format?: 'stream-json' | 'markdown';
  redact?: boolean;
  timeout?: number;
  tmux?: boolean;
  port?: number;
  request?: string;
  allow?: boolean;
  deny?: boolean;
  reason?: string;
  /** Each `--option` and `--text`, in the order given. */
  choices?: Choice[];
  url?: string;
}

/** The flags of every command that reads sessions. */
export function fleetFlags(defaultSince = DEFAULT_SINCE.fleet): Option[] {
  return [
    new Option('--since <time>', `how far back to look: 90m, 12h, 3d or all (default: ${defaultSince})`).argParser(
      parseSince,
    ),
    new Option('--vendors <list>', `which agents to read: ${VENDORS.join(',')}`).argParser(parseVendors),
    new Option(
      '--hosts, --host <host>',
      'also read another host: an ssh name, name=user@target, docker://NAME, docker://*, podman://NAME or kubectl://[NAMESPACE/]POD; repeat it, or use commas',
    ).argParser(parseHosts),
    execFlag(),
    new Option('--local', 'read this machine, whatever the config file says').hideHelp(),
    new Option('--no-local', 'leave out this machine'),
    new Option('--demo', 'read a made-up fleet'),
    new Option('--no-cache', 'neither read nor write the cache'),
    new Option('--no-model', 'run no summary command'),
  ].map((option) => option.helpGroup('Sessions:'));
}

export function execFlag(): Option {
  return new Option(
    '--exec <name=command>',
    'a host reached by a command that runs its further arguments there',
  ).argParser(parseExec);
}

/** The flags of the commands that keep watching. */
export function watchFlags(): Option[] {
  return [
    new Option('--notify', 'raise a notice for each new request, error, concern or finish'),
    new Option('--no-notify', 'raise none, whatever the config file says'),
    new Option('--notify-command <command>', 'run this for each notice, with the row as JSON on stdin').implies({
      notify: true,
    }),
    new Option('--summary-command <command>', 'summarise the sessions that need attention with this model command'),
    new Option('--summarize-all', 'summarise every session'),
  ].map((option) => option.helpGroup('Notices and summaries:'));
}
