import type { Notice } from './notice.ts';

export const PROTOCOLS = ['osc9', 'osc99', 'osc777', 'bell'] as const;
export type Protocol = (typeof PROTOCOLS)[number];

const BELL = '\x07';
const END = '\x1b\\';

/** What a terminal with this `TERM` understands. */
export function protocolFor(terminal = ''): Protocol {
  if (terminal.includes('kitty')) return 'osc99';
  return /^(foot|rxvt)/.test(terminal) ? 'osc777' : 'osc9';
}

/** A bell, and the sequence that asks for a desktop notice, which `wrap` may dress for its way to the terminal. */
export function sequenceFor(notice: Notice, protocol: Protocol, wrap = (sequence: string): string => sequence): string {
  if (protocol === 'bell') return BELL;
  const payload = {
    osc9: `9;${notice.line}`,
    osc99: `99;;${notice.line}`,
    osc777: `777;notify;${[notice.title, notice.body].map((part) => part.replaceAll(';', ',')).join(';')}`,
  }[protocol];
  return `${wrap(`\x1b]${payload}${END}`)}${BELL}`;
}

export function throughTmux(sequence: string): string {
  return `\x1bPtmux;${sequence.replaceAll('\x1b', '\x1b\x1b')}${END}`;
}
