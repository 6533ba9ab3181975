import { readFileSync, statSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { parse, TomlError } from 'smol-toml';
import { PROTOCOLS } from '../features/notify/protocols.ts';
import { asObject, isObject } from '../store/json.ts';
import { clip } from '../text/clean.ts';
import { codePointLabel } from '../text/reveal.ts';
import { EXIT, Failure } from './failure.ts';
import { parseExec, parseHosts, parseSince, parseVendors, type RemoteHost, VENDORS } from './values.ts';
import * as z from 'zod/mini';

const MAX_BYTES = 1024 * 1024;

function table<Shape extends z.core.$ZodLooseShape>(shape: Shape): z.ZodMiniObject<Optional<Shape>, z.core.$strict> {
  const error = (issue: z.core.$ZodRawIssue): string =>
    issue.code === 'unrecognized_keys'
      ? `Expected one of the keys ${Object.keys(shape).join(', ')}.`
      : 'Expected a table.';
  return z.partial(z.strictObject(shape, { error }));
}

type Optional<Shape extends z.core.$ZodLooseShape> = { -readonly [Key in keyof Shape]: z.ZodMiniOptional<Shape[Key]> };

/** Reads a value with the parser that its flag uses. */
function parsed<Raw, Value>(raw: z.ZodMiniType<Raw>, read: (value: Raw) => Value): z.ZodMiniType<Value> {
  return z.pipe(
    raw,
    z.transform((input: Raw, { issues }) => {
      try {
        return read(input);
      } catch (error) {
        issues.push({ code: 'custom', input, message: (error as Error).message });
        return z.NEVER;
      }
    }),
  );
}

function absolute(path: string): string {
  if (isAbsolute(path) || /^~(\/|$)/.test(path)) return path;
  throw new Error('Expected a path that starts with / or ~/.');
}

const text = z.string('Expected text in quotes.');
const names = z.array(text, 'Expected a list such as ["a", "b"].');
const yesOrNo = z.boolean('Expected true or false, with no quotes.');
const folder = parsed(text, absolute);
const command = z.string('Expected a shell command in quotes.').check(z.regex(/\S/, 'Expected a shell command.'));
const agent = table({ home: folder, extra_homes: z.array(folder, 'Expected a list of folders such as ["~/a"].') });

const DOLLARS = 'Expected dollars for a million tokens, such as 2.5, with no quotes.';
const rate = z.number(DOLLARS).check(z.nonnegative(DOLLARS));
const rates = z.required(
  table({ input: rate, output: rate, cached: rate, cache_write: rate, cache_write_1h: rate, fast_multiplier: rate }),
  { input: true, output: true },
);

/** To TOML, `[prices.gpt-5.5]` is a table `5` inside a table `gpt-5`. What is meant is plain, so the name is joined again. */
function joinDottedNames(models: unknown, prefix = ''): unknown {
  if (!isObject(models)) return models;
  const entries = Object.entries(models).flatMap(([name, value]): [string, unknown][] => {
    if (!isObject(value)) return [[prefix + name, value]];
    const inner = Object.entries(value).filter(([, field]) => isObject(field));
    const own = Object.entries(value).filter(([, field]) => !isObject(field));
    const below = Object.entries(asObject(joinDottedNames(Object.fromEntries(inner), `${prefix}${name}.`)));
    return own.length === 0 && below.length > 0 ? below : [[prefix + name, Object.fromEntries(own)], ...below];
  });
  return Object.fromEntries(entries);
}

const configSchema = table({
  since: parsed(z.string('Expected a length of time in quotes, such as "3d".'), parseSince),
  vendors: parsed(names, (list) => parseVendors(list.join(','))),
  hosts: parsed(names, (list) => parseHosts(list.join(','))),
  exec: parsed(names, (list) => list.reduce<RemoteHost[]>((hosts, entry) => parseExec(entry, hosts), [])),
  local: yesOrNo,
  read_only: yesOrNo,
  stalled_after: parsed(z.string('Expected a length of time in quotes, such as "10m".'), parseSince),
  hooks_folder: folder,
  agents: table(Object.fromEntries(VENDORS.map((vendor) => [vendor, agent]))),
  notify: table({ enabled: yesOrNo, command, via: z.enum(PROTOCOLS, `Expected one of ${PROTOCOLS.join(', ')}.`) }),
  prices: z.pipe(
    z.transform((models) => joinDottedNames(models)),
    z.record(z.string(), rates, 'Expected a table for each model, such as [prices."my-model"].'),
  ),
  mouse: yesOrNo,
  review: table({ command, pull_requests: yesOrNo }),
  summary: table({ command, all: yesOrNo }),
});

export type Config = z.infer<typeof configSchema>;

export function readConfig(path: string): Config {
  const mistake = (message: string): Failure => new Failure(`${path}: ${message}`, EXIT.usage);
  let toml = '';
  let document: unknown;
  try {
    toml = readText(path);
    document = parse(toml);
  } catch (error) {
    const [problem = ''] = (error as Error).message.split('\n');
    if (!(error instanceof TomlError)) throw mistake(problem);
    throw mistake(`line ${error.line}: ${problem}, in: ${offendingLine(toml, error.line)}`);
  }
  const result = configSchema.safeParse(document);
  if (result.success) return result.data;
  throw mistake(result.error.issues.slice(0, 3).map(describeIssue).join(' '));
}

function readText(path: string): string {
  const file = statSync(path);
  if (!file.isFile() || file.size > MAX_BYTES) throw new Error('Expected a file of at most 1 MB.');
  return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path));
}

/** The line of a syntax error. A space that TOML does not allow looks like any other, so it is spelled out. */
function offendingLine(toml: string, line: number): string {
  return clip(toml.split(/\r?\n/)[line - 1] ?? '', 80).replace(/[^\S \t]/g, codePointLabel);
}

function describeIssue(issue: z.core.$ZodIssue): string {
  if (issue.code !== 'unrecognized_keys') return `${issue.path.join('.')} is invalid. ${issue.message}`;
  return `${[...issue.path, issue.keys[0]].join('.')} is unknown. ${issue.message}`;
}
