// Kilo is a fork of OpenCode, with the same tables and the same log. Where it differs, OpenCode's files say so.
import { openCodeAdapter } from '../opencode/index.ts';

export const kilo = openCodeAdapter('kilo', '@kilocode/cli');
