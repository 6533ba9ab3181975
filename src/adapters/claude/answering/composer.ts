// A prompt or an interruption for Claude Code, which has no channel for either but its pane. Neither can approve anything:
// while the composer holds text, every key goes to that text even if a dialog opens, and Esc can only deny.
import { stripVTControlCharacters } from 'node:util';
import type { Json } from '../../../store/json.ts';
import { type Delivery, type InputPaneView, pollFor, Refusal } from '../../answering.ts';
import { readStatus } from './requests.ts';

const REDRAWS_MS = 5000;
const REACTS_MS = 10_000;
const RULE = /^─{3}/;
/** What the composer shows in place of a long paste. */
const PASTE_LABEL = /^\[Pasted text #\d+( \+\d+ lines?)?\]$/;
/** Dim, or one of the 256-colour greys. What the user types has the terminal's own colour, or a bright one. */
const FAINT = String.raw`\x1b\[(?:(?:0;)?2|38;5;24\d)m`;
const ANY_STYLES = String.raw`(?:\x1b\[[\d;]*m)*`;
/** A suggestion in an empty composer: faint text, whose first letter may be under the drawn cursor. */
const SUGGESTION = new RegExp(
  String.raw`^${ANY_STYLES}❯\s(?:\x1b\[7m.)?${ANY_STYLES}${FAINT}${ANY_STYLES}[^\s\x1b]`,
  'u',
);

export async function send(delivery: Delivery, text: string): Promise<void> {
  if (/^\s*[!/]/.test(text)) throw new Refusal('Claude Code would run text that starts with ! or / as a command');
  const pane = await delivery.pane();
  const before = await statusOf(delivery);
  if (before.waitingFor !== undefined) throw new Refusal('a dialog is open in its pane');
  if (!isAtRest(before)) throw new Refusal('it is working, and Claude Code takes a prompt safely only when idle');
  const view = await pane.look();
  const draft = composerText(view);
  if (draft === undefined) throw new Refusal('its pane is not showing the prompt box');
  if (draft !== '' || view.cursor.x !== 2) throw new Refusal('there is a draft in its prompt box');

  const { turn } = delivery.session().session;
  delivery.markSent();
  // After a last `\`, or a word that is being completed, Enter would not submit. Claude Code drops the added space.
  if (!(await pane.write(`\x1b[200~${text} \x1b[201~`, view))) throw new Refusal('its pane changed just then');
  const pasted = await pollFor(async () => {
    const now = await pane.look();
    return holdsOnly(composerText(now), text) && now;
  }, REDRAWS_MS);
  // With the composer empty, Enter would take a dialog's first option. So it is sent on this evidence, and only once.
  if (!pasted || !(await pane.write('\r', pasted)))
    throw new Error('the text was pasted but not submitted, since its prompt box changed');

  // A turn can be over so soon that the status file never shows it.
  const hasBegun = async (): Promise<boolean> =>
    delivery.session().session.turn?.number !== turn?.number ||
    (await statusOf(delivery)).statusUpdatedAt !== before.statusUpdatedAt;
  const isTaken = async (): Promise<boolean> => (await hasBegun()) && !holdsOnly(composerText(await pane.look()), text);
  if (!(await pollFor(isTaken, REACTS_MS))) throw new Error('no turn has started');
}

export async function interrupt(delivery: Delivery): Promise<void> {
  const pane = await delivery.pane();
  const before = await statusOf(delivery);
  if (before.status === 'waiting') throw new Refusal('a dialog is open in its pane');
  if (before.status !== 'busy') throw new Refusal('no turn is under way');
  const { interruptions } = delivery.session().session;
  delivery.markSent();
  // One only: a second Esc, at rest, opens the menu that rewinds the conversation.
  if (!(await pane.write('\x1b'))) throw new Refusal('its pane changed just then');
  // A background subagent keeps the status busy after its parent's turn has stopped.
  const hasStopped = async (): Promise<boolean> =>
    isAtRest(await statusOf(delivery)) || delivery.session().session.interruptions > interruptions;
  if (!(await pollFor(hasStopped, REACTS_MS))) throw new Error('it is still working');
}

/** Read afresh, since the row may be a second old. */
async function statusOf(delivery: Delivery): Promise<Json> {
  const { id, presence } = delivery.session();
  const status = presence.pid === undefined ? {} : await readStatus(delivery, presence.pid);
  if (status.sessionId === id && status.status !== undefined) return status;
  throw new Error('it has no status file to say what it is doing');
}

function isAtRest({ status }: Json): boolean {
  return status === 'idle' || status === 'shell';
}

/** The text between the two rules around the cursor; `undefined` unless that is the composer, taking a prompt. */
export function composerText({ rows, cursor }: InputPaneView): string | undefined {
  const plain = rows.map((row) => stripVTControlCharacters(row));
  const top = plain.findLastIndex((row, y) => y < cursor.y && RULE.test(row));
  const bottom = plain.findIndex((row, y) => y > cursor.y && RULE.test(row));
  const [first, ...rest] = plain.slice(top + 1, bottom);
  if (top < 0 || bottom < 0 || !first?.startsWith('❯')) return undefined;
  return SUGGESTION.test(rows[top + 1] ?? '') ? '' : [first.slice(1), ...rest].join('\n').trim();
}

/** The composer wraps lines and widens tabs, so spaces are not compared. A tall text scrolls, and shows only its end. */
function holdsOnly(shown: string | undefined, text: string): boolean {
  if (!shown) return false;
  const unspaced = (words: string): string => words.normalize().replace(/\s/g, '');
  if (PASTE_LABEL.test(shown) || unspaced(shown) === unspaced(text)) return true;
  return shown.split('\n').length > 2 && unspaced(text).endsWith(unspaced(shown));
}
