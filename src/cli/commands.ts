import { Argument, InvalidArgumentError, Option } from 'commander';
import { GROUPINGS } from '../features/history/usage/groupings.ts';
import { answerFlags } from './answer-flags.ts';
import type { CommandSpec } from './context.ts';
import { EXIT, Failure } from './failure.ts';
import { execFlag, fleetFlags, watchFlags } from './flags.ts';
import { parseHosts, parsePort, parseTimeout, DEFAULT_SINCE, type RemoteHost } from './values.ts';

const sessionId = (): Argument =>
  new Argument('<id>', "a session's id, or any unique prefix of it").argParser((id) => id.trim());
const timeout = (what: string): Option => new Option('--timeout <time>', `${what}: 30s, 5m`).argParser(parseTimeout);
const otherHost = (): Option =>
  new Option('--host <host>', 'act on this machine over ssh, and not here').argParser(
    (list, earlier?: RemoteHost[]) => {
      // An unset shell variable must not turn a change meant for another machine into one here.
      if (/^[\s,]*$/.test(list)) throw new InvalidArgumentError('Expected a host.');
      return parseHosts(list, earlier);
    },
  );
const noRedact = (): Option => new Option('--no-redact', 'leave keys and tokens unmasked');

/** As commander's `choices`, but in any letter case. */
function oneOf<Parameter extends Argument | Option>(parameter: Parameter, words: readonly string[]): Parameter {
  const check = parameter.choices(words).parseArg?.bind(parameter);
  parameter.argParser((word: string) => check?.(word.trim().toLowerCase(), ''));
  return parameter;
}

export const rootCommand: CommandSpec = {
  summary: 'A terminal dashboard for many coding agents: who needs you, for what, and what everyone else is doing',
  options: () => [
    new Option('--once', 'print the table and exit; the default when stdout is no terminal'),
    new Option('--json', 'print the sessions as JSON and exit'),
    new Option('--export-json', 'the same as --json').implies({ json: true }),
    new Option('--follow', 'with --json, print one row a line as each changes')
      .conflicts('once')
      .implies({ json: true }),
    new Option('--mouse', 'use the mouse, whatever the config file says').hideHelp(),
    new Option('--no-mouse', 'leave the mouse to the terminal'),
    new Option('--popup', 'for tmux display-popup: quit after going to a pane').conflicts(['once', 'json']),
    ...watchFlags(),
    ...fleetFlags(),
  ],
  async load({ follow, json, once, notify }, interactive) {
    if (follow) return (await import('./commands/follow.ts')).follow;
    if (notify && (json ?? once))
      throw new Failure('--notify keeps watching: drop --once, or add --follow to --json', EXIT.usage);
    if (json) return (await import('./commands/json.ts')).json;
    if (notify && !interactive) return (await import('./commands/notify.ts')).notify;
    if (once || !interactive) return (await import('./commands/once.ts')).once;
    return (await import('./commands/dashboard.ts')).dashboard;
  },
};

export const commands: Readonly<Record<string, CommandSpec>> = {
  show: {
    summary: "print one session's details",
    operands: [sessionId()],
    options: () => [new Option('--json', 'print its row as JSON'), ...fleetFlags()],
    load: async ({ json }) =>
      json ? (await import('./commands/json.ts')).jsonRow : (await import('./commands/show.ts')).show,
  },
  next: {
    summary: 'go to the tmux pane that has waited longest; repeat for the others',
    options: fleetFlags,
    load: async () => (await import('./commands/next.ts')).next,
  },
  status: {
    summary: 'print one line for a status bar',
    options: () => [new Option('--tmux', "add tmux's colours"), ...fleetFlags()],
    load: async () => (await import('./commands/status.ts')).status,
  },
  wait: {
    summary: 'block while a session is active; exit 0 (finished), 10 (waiting), 11 (error, crash) or 124 (timed out)',
    operands: [sessionId()],
    options: () => [
      timeout('give up after this long'),
      new Option('--json', 'print its row at the end'),
      ...fleetFlags(),
    ],
    load: async () => (await import('./commands/wait.ts')).wait,
  },
  search: {
    summary: 'find sessions of any age by their prompts, replies, commands and paths; exit 1 if none matches',
    operands: [new Argument('<words...>', 'each must occur in the session, in any letter case')],
    options: () => [
      new Option('--project <name>', 'list only this project'),
      new Option('--tool-output', 'look also in what tools printed, and in the lines that edits changed'),
      new Option('--json', 'print the matches as JSON'),
      ...fleetFlags('all'),
    ],
    load: async () => (await import('./commands/search.ts')).search,
  },
  usage: {
    summary: 'report tokens, cost and how long agents waited for you',
    options: () => [
      oneOf(new Option('--by <what>', 'what each line sums'), GROUPINGS).default('day'),
      new Option('--project <name>', 'count only this project'),
      new Option('--json', 'print the figures as JSON'),
      ...fleetFlags(DEFAULT_SINCE.history),
    ],
    load: async () => (await import('./commands/usage.ts')).usage,
  },
  answer: {
    summary: 'answer one request, named by its request_id; exit 0 (resolved), 4 (refused) or 3 (may have been sent)',
    operands: [sessionId()],
    options: () => [...answerFlags(), ...fleetFlags()],
    load: async () => (await import('./commands/answer.ts')).answer,
  },
  send: {
    summary: 'give Codex or Claude Code a follow-up prompt',
    operands: [sessionId(), new Argument('<text>', 'the prompt, or - to read it from stdin')],
    options: fleetFlags,
    load: async () => (await import('./commands/answer.ts')).send,
  },
  interrupt: {
    summary: 'stop the turn that Codex or Claude Code is working on',
    operands: [sessionId()],
    options: fleetFlags,
    load: async () => (await import('./commands/answer.ts')).interrupt,
  },
  audit: {
    summary: 'report what agents read, and how much of it was a repeat',
    operands: [new Argument('[paths...]', "transcripts or folders to read in place of the agents' own")],
    options: () => [
      new Option('--project <name>', 'count only this project'),
      new Option('--unclear', 'list the commands whose target file is unclear'),
      new Option('--json', 'print the figures as JSON'),
      ...fleetFlags(DEFAULT_SINCE.history),
    ],
    load: async () => (await import('./commands/audit.ts')).audit,
  },
  export: {
    summary: "print a session's whole record",
    operands: [new Argument('<session>', 'an id, a transcript file, or - for stdin')],
    options: () => [
      oneOf(new Option('--format <format>', 'what to print'), ['stream-json', 'markdown']).default('stream-json'),
      noRedact(),
      ...fleetFlags(),
    ],
    load: async () => (await import('./commands/export.ts')).exportSession,
  },
  run: {
    summary: 'run a headless agent, and print its record as stream-json',
    operands: [new Argument('<command...>', 'the job and its arguments, after --')],
    options: () => [timeout('end the job after this long'), noRedact()],
    passThrough: true,
    ignoresConfig: true,
    load: async () => (await import('./commands/run.ts')).run,
  },
  serve: {
    summary: 'serve the sessions over HTTP on 127.0.0.1',
    options: () => [
      new Option('--port <number>', 'where to listen; 0, the default, picks a free port').argParser(parsePort),
      ...watchFlags(),
      ...fleetFlags(),
    ],
    load: async () => (await import('./commands/serve.ts')).serve,
  },
  hooks: {
    summary: "manage the optional hooks: Codex's add evidence, and Claude Code's lets you answer it",
    operands: [
      oneOf(new Argument('<action>', 'what to do'), ['install', 'uninstall', 'status']),
      new Argument('[agent]', 'whose hooks: codex, the default, or claude'),
    ],
    options: () => [otherHost(), execFlag()],
    load: async () => (await import('./commands/hooks.ts')).hooks,
  },
  quota: {
    summary: "have Claude Code's status line pass its rate limits on; your own line stays as it is",
    operands: [oneOf(new Argument('<action>', 'what to do'), ['install', 'uninstall', 'status'])],
    options: () => [otherHost(), execFlag()],
    load: async () => (await import('./commands/quota.ts')).quota,
  },
  prices: {
    summary: 'fetch the current list of model prices; nothing else ever does',
    operands: [oneOf(new Argument('<action>', 'what to do'), ['update'])],
    options: () => [new Option('--url <address>', 'fetch it from a mirror')],
    ignoresConfig: true,
    load: async () => (await import('./commands/prices.ts')).prices,
  },
  hosts: {
    summary: 'manage the hosts in the config file, which every command reads',
    operands: [
      oneOf(new Argument('[action]', 'what to do'), ['add', 'remove', 'list']).default('list'),
      new Argument('[hosts...]', 'as for --host'),
    ],
    options: () => [execFlag()],
    ignoresConfig: true,
    load: async () => (await import('./commands/hosts.ts')).hosts,
  },
  doctor: {
    summary: 'say where fleetwatch looked, what it found and what is missing',
    options: fleetFlags,
    load: async () => (await import('./commands/doctor.ts')).doctor,
  },
  schema: {
    summary: "print the JSON Schema of --json's rows",
    ignoresConfig: true,
    load: async () => (await import('./commands/schema.ts')).schema,
  },
  completions: {
    summary: "print a shell's completion script",
    operands: [oneOf(new Argument('<shell>', 'which shell'), ['bash', 'zsh', 'fish'])],
    ignoresConfig: true,
    load: async () => (await import('./commands/completions.ts')).completionsOf(rootCommand, commands),
  },
};
