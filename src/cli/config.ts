import { readFileSync } from 'node:fs';
import { parse } from 'smol-toml';
import type { Remote } from './values.ts';

export interface Config {
  since?: number;
  vendors?: string[];
  hosts?: Remote[];
  local?: boolean;
  homes?: Record<string, string[]>;
  hooks_folder?: string;
  notify?: { enabled?: boolean; command?: string[] };
  summary?: { command?: string[]; all?: boolean };
}

export function readConfig(path: string, _home: string): Config {
  return parse(readFileSync(path, 'utf8'));
}
