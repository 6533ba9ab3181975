// Agents' side files in YAML and TOML. As with `parseJson`, a file that is missing or does not parse has no fields.
import { parse as parseTomlText } from 'smol-toml';
import { parse as parseYamlText } from 'yaml';
import { asObject, type Json } from './json.ts';

const MAX_CACHED_TEXTS = 1000;

/** The same few files are asked for on every poll, and these parsers are far slower than JSON's. */
function cachedParser(parse: (text: string) => unknown): (text: string | undefined) => Json {
  const cache = new Map<string, Json>();
  function fieldsOf(text: string): Json {
    try {
      return asObject(parse(text));
    } catch {
      return {};
    }
  }
  return (text) => {
    if (!text) return {};
    if (cache.size >= MAX_CACHED_TEXTS) cache.clear();
    const fields = cache.get(text) ?? fieldsOf(text);
    cache.set(text, fields);
    return fields;
  };
}

/** The failsafe schema reads every scalar as text, so that a title such as `1.10` or `null` stays as it was typed. */
export const parseYaml = cachedParser((text) => parseYamlText(text, { schema: 'failsafe', logLevel: 'error' }));

export const parseToml = cachedParser(parseTomlText);
