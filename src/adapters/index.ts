import type { Adapter } from './adapter.ts';
import { claude } from './claude/index.ts';
import { cline } from './cline/index.ts';
import { codex } from './codex/index.ts';
import { copilot } from './copilot/index.ts';
import { gemini } from './gemini/index.ts';
import { goose } from './goose/index.ts';
import { grok } from './grok/index.ts';
import { kilo } from './kilo/index.ts';
import { kimi } from './kimi/index.ts';
import { opencode } from './opencode/index.ts';
import { pi } from './pi/index.ts';
import { qwen } from './qwen/index.ts';

export const adapters: readonly Adapter[] = [
  codex,
  claude,
  gemini,
  grok,
  copilot,
  opencode,
  kilo,
  goose,
  pi,
  qwen,
  kimi,
  cline,
];
