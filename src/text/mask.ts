import { stripVTControlCharacters } from 'node:util';
import { lintSource } from '@secretlint/core';
import { secretLintProfiler } from '@secretlint/profiler';
import { rules } from '@secretlint/secretlint-rule-preset-recommend';

const MASK = '[redacted]';
const MIN_SECRET_LENGTH = 8;

// Left on, it keeps every timing of every scan.
secretLintProfiler.setEnabled(false);

// Without the rule that obeys `secretlint-disable` comments: a transcript must not be able to turn masking off.
const config = {
  rules: rules
    .filter((rule) => !rule.meta.id.endsWith('filter-comments'))
    .map((rule) => ({ id: rule.meta.id, rule, options: { enableIDScanRule: true } })),
};

// What agents log in with and the preset lacks: Google and xAI keys, and JSON Web Tokens.
const OTHER_SECRETS = /(?<![\w-])(?:AIza[\w-]{35}|xai-[A-Za-z0-9]{80}|eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{16,})/g;

// The preset knows a private key only as it lies in its file, not behind line numbers or a diff's signs.
const QUOTED_KEY =
  /-----BEGIN [A-Z ]{0,12}PRIVATE KEY-----(?=.{0,200}?[A-Za-z0-9+/]{60}).{0,10000}?-----END [A-Z ]{0,12}PRIVATE KEY-----/gs;

/** A copy of a string or of any JSON data, with keys and tokens in well-known shapes masked. */
export async function maskSecrets<Value>(value: Value): Promise<Value> {
  // A colour code ends in a letter, which would make the key after it look like the rest of a word.
  const secrets = await findSecrets(stripVTControlCharacters([...textsIn(value)].join('\n')));
  if (secrets.length === 0) return value;
  return mapTexts(value, (text) => secrets.reduce((masked, secret) => masked.replaceAll(secret, MASK), text)) as Value;
}

/** Longest first, since one may hold another. */
async function findSecrets(content: string): Promise<string[]> {
  // With no file name, the rules that are meant for one kind of file all apply.
  const source = { content, filePath: '', ext: '.txt', contentType: 'text' } as const;
  const { messages } = await lintSource({ source, options: { config } });
  // The text that a rule found is used rather than its range, which for some rules misses the secret's end.
  const found = messages
    .filter(({ messageId }) => messageId !== 'AWSAccountID')
    .flatMap(({ data }) => Object.values(data ?? {}).filter((found) => typeof found === 'string'));
  const more = [OTHER_SECRETS, QUOTED_KEY].flatMap((pattern) => content.match(pattern) ?? []);
  return [...new Set([...found, ...more])]
    .filter((secret) => secret.length >= MIN_SECRET_LENGTH)
    .sort((a, b) => b.length - a.length);
}

/** A field's name comes before its value, since some rules know a secret only by its name. */
function* textsIn(value: unknown): Generator<string> {
  if (typeof value === 'string') yield value;
  else if (Array.isArray(value)) for (const item of value) yield* textsIn(item);
  else if (typeof value === 'object' && value !== null) {
    for (const [name, field] of Object.entries(value)) {
      yield `${name}:`;
      yield* textsIn(field);
    }
  }
}

function mapTexts(value: unknown, change: (text: string) => string): unknown {
  if (typeof value === 'string') return change(value);
  if (Array.isArray(value)) return value.map((item) => mapTexts(item, change));
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([name, field]) => [change(name), mapTexts(field, change)]));
}
