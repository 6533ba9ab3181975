// Finds a model's prices. The user's own come first, then a downloaded list, then what ships with fleetwatch.
import { statSync } from 'node:fs';
import { canTouch } from '../../machine/own-files.ts';
import { readState } from '../../store/state-file.ts';
import { bundledPrices } from './price-list.ts';
import { matches, type ModelPrices, type PriceList, type Rates } from './rates.ts';
import { AUTO_REVIEW_MODEL, NEWER_MODELS } from './supplement.ts';

/** Plain data, so that it can be handed to a worker thread. */
export interface PriceSettings {
  /** From `[prices]`, by model name in lower case. */
  own: Record<string, Rates>;
  /** Where `fleetwatch prices update` saves its list. The file need not exist. */
  listFile?: string;
}

/** Gateways and agents decorate a maker's name for a model. Each pattern removes one more layer. */
const DECORATIONS = [
  /\[\w+\]$|\s*\(\w+\)$/, // claude-opus-4-6[1m], gpt-5.5(high)
  /^.*\//, // openrouter/anthropic/claude-opus-4.6, and a Bedrock ARN
  /^([a-z-]+\.)+(?=[a-z])|^[a-z-]+:(?=[a-z]+-)/, // us.anthropic.claude-…, openai:gpt-5.5
  /(-v\d+)?[:@].*$|-v\d+$/, // …-v1:0, glm-5:thinking, claude-opus-4-5@20251101
  /-(\d{8}|\d{4}-\d\d-\d\d)$/,
  /(-(1m|fast|thinking|tee|latest|minimal|low|medium|high|xhigh))+$/,
  /-codex(-max)?$/, // A Codex model has so far always cost what its base model does.
];
const FREE: ModelPrices = { rates: [{ input: 0, output: 0 }] };
const MAX_NAME_CHARS = 200;
const MAX_REMEMBERED_NAMES = 1000;

// Each request is priced as it is folded, deep inside every command, so the prices belong to the process.
let settings: PriceSettings = { own: {} };
let downloaded: PriceList | undefined;
let bundled: PriceList | undefined;
const found = new Map<string, FoundPrices | undefined>();

export function usePrices(chosen: PriceSettings): void {
  settings = chosen;
  downloaded = undefined;
  found.clear();
}

export function pricesInUse(): PriceSettings {
  return settings;
}

/** Changes whenever a price may have. A cache that holds dollars must be keyed by it. */
export function pricesFingerprint(): string {
  const { own, listFile } = settings;
  return JSON.stringify([
    own,
    listFile && canTouch(listFile) && statSync(listFile, { throwIfNoEntry: false })?.mtimeMs,
  ]);
}

interface FoundPrices extends ModelPrices {
  /** The model was named with `-fast`, and these are the prices of its standard mode. */
  isNamedFast: boolean;
}

export function pricesOf(model: string): FoundPrices | undefined {
  if (found.size > MAX_REMEMBERED_NAMES) found.clear();
  if (!found.has(model)) found.set(model, model.length > MAX_NAME_CHARS ? undefined : findPrices(model));
  return found.get(model);
}

/** For agents that do not record the size of their model's window. */
export function contextWindowOf(model: string | undefined): number | undefined {
  return model === undefined ? undefined : pricesOf(model)?.contextWindow;
}

function findPrices(model: string): FoundPrices | undefined {
  const names = spellingsOf(model);
  const first = (lookUp: (name: string) => ModelPrices | undefined): FoundPrices | undefined => {
    for (const name of names) {
      const prices = lookUp(name);
      if (prices) return { ...prices, isNamedFast: /-fast\b/.test(model) && !name.includes('-fast') };
    }
    return undefined;
  };
  const listed = first(listedPrices);
  const own = first((name) => {
    const rates = Object.hasOwn(settings.own, name) ? settings.own[name] : undefined;
    return rates && { rates: [rates], contextWindow: listed?.contextWindow };
  });
  return own ?? listed;
}

/** The name as given, then ever plainer. Copilot and OpenRouter write Claude's versions with a dot. */
function spellingsOf(model: string): string[] {
  const names = [model.trim().toLowerCase()];
  for (const decoration of DECORATIONS) names.push((names.at(-1) ?? '').replace(decoration, ''));
  return [...new Set(names.flatMap((name) => [name, name.replace(/(claude-[a-z]+-\d)\.(\d)/, '$1-$2')]))];
}

function listedPrices(name: string): ModelPrices | undefined {
  if (name.endsWith(':free')) return FREE;
  // A list's rules match by prefix, and would take a fast model for the standard one.
  if (/(claude|gpt)-.*-fast\b/.test(name)) return undefined;
  downloaded ??= readDownloaded();
  const listed = findIn(downloaded, name) ?? NEWER_MODELS.get(name) ?? findIn((bundled ??= bundledPrices()), name);
  return listed ?? (name === 'codex-auto-review' ? listedPrices(AUTO_REVIEW_MODEL) : undefined);
}

function readDownloaded(): PriceList {
  const list = settings.listFile && readState(settings.listFile).list;
  return Array.isArray(list) ? (list as PriceList) : [];
}

function findIn(list: PriceList, name: string): ModelPrices | undefined {
  try {
    const seller = list.find(({ match }) => matches(match, name));
    return seller?.models.find(({ match }) => matches(match, name));
  } catch {
    // A downloaded list may hold a rule that this version cannot follow. The bundled list then answers.
    return undefined;
  }
}
