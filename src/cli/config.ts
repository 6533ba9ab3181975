import { readFileSync, statSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { parse, TomlError } from 'smol-toml';
import * as z from 'zod/mini';
import { PROTOCOLS } from '../notify/protocols.ts';
import { EXIT, Failure } from './failure.ts';
import { parseHosts, parseSince, parseVendors, VENDORS } from './values.ts';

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

const configSchema = table({
  since: parsed(z.string('Expected a length of time in quotes, such as "3d".'), parseSince),
  vendors: parsed(names, (list) => parseVendors(list.join(','))),
  hosts: parsed(names, (list) => parseHosts(list.join(','))),
  local: yesOrNo,
  hooks_folder: folder,
  agents: table(Object.fromEntries(VENDORS.map((vendor) => [vendor, agent]))),
  notify: table({ enabled: yesOrNo, command, via: z.enum(PROTOCOLS, `Expected one of ${PROTOCOLS.join(', ')}.`) }),
  summary: table({ command, all: yesOrNo }),
});

export type Config = z.infer<typeof configSchema>;

export function readConfig(path: string): Config {
  const mistake = (message: string): Failure => new Failure(`${path}: ${message}`, EXIT.usage);
  let document: unknown;
  try {
    document = parse(readText(path));
  } catch (error) {
    const [problem] = (error as Error).message.split('\n');
    throw mistake(error instanceof TomlError ? `line ${error.line}: ${problem}${offendingLine(error)}` : `${problem}`);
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

function offendingLine({ codeblock, line }: TomlError): string {
  const shown = new RegExp(`^${line}: +(\\S.{0,80})`, 'm').exec(codeblock)?.[1];
  return shown === undefined ? '' : `, in: ${shown}`;
}

function describeIssue(issue: z.core.$ZodIssue): string {
  if (issue.code !== 'unrecognized_keys') return `${issue.path.join('.')} is invalid. ${issue.message}`;
  return `${[...issue.path, issue.keys[0]].join('.')} is unknown. ${issue.message}`;
}
