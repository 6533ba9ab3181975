// What the answering keys do. Every answer goes through `answerIfSeen`.
import { needs } from '../../src/session/describe.ts';
import type { Choice, DeliveryResult, Reply } from '../../src/session/reply.ts';
import type { SessionState } from '../../src/session/state.ts';
import { clip, oneLine } from '../../src/text/clean.ts';
import { labelText } from '../../src/session/labels.ts';
import { findRow, type ListRow } from '../../src/view/rows.ts';
import { clamp, sum } from '../../src/view/window.ts';
import type { DashboardStore } from '../store.ts';
import { askerOn, questionBlocks, questionOn, requestPage } from './RequestPage.tsx';
import { askerOf } from './sight.ts';
import type { RequestPageState } from './state.ts';

const MAX_REPLY_LENGTH = 100_000;
/** Nobody opens a reply, writes it and sends it this quickly, but a paste that the terminal did not mark does. */
const MIN_REPLY_MS = 250;
const WORDS = { allow: ['Allowing', 'Allowed'], deny: ['Denying', 'Denied'], choices: ['Answering', 'Answered'] };
const READ_ONLY = 'Answering is off: the config file says read_only = true.';

export async function allow(store: DashboardStore): Promise<void> {
  const state = askerOf(store.screen);
  if (!state) return explainNoAnswer(store);
  if (state.verdict.request?.kind !== 'answer') return answerByKey(store, state, { type: 'allow' });
  if (!store.ui.page) openRequest(store, state);
}

export async function deny(store: DashboardStore): Promise<void> {
  const state = askerOf(store.screen);
  return state ? answerByKey(store, state, { type: 'deny' }) : explainNoAnswer(store);
}

/** Answers a question, denies with a reason, or gives a follow-up prompt, by what the session is at. */
export function reply(store: DashboardStore): void {
  const { subject } = store.screen;
  const state = askerOf(store.screen);
  const page = store.ui.page?.request;
  if (!state) {
    const takesPrompt = subject && !store.ui.page && subject.state.verdict.state !== 'waiting';
    return takesPrompt ? followUp(store, subject) : explainNoAnswer(store);
  }
  const { kind, answerId = '' } = state.verdict.request ?? {};
  if (kind === 'answer') return page ? moveChoice(store, Infinity) : openRequest(store, state);
  if (store.answering.exposure.of(answerId, store.services.now()) === 'unseen') openRequest(store, state);
  const label = kind === 'plan' ? 'what to change ›' : 'deny, because ›';
  openReply(store, answerId, label, 'deny', (reason) => answerIfSeen(store, state, { type: 'deny', reason }));
}

/** A digit, or with no number the cursor's option. In the table it answers a lone question that is shown whole. */
export async function choose(store: DashboardStore, number?: number): Promise<void> {
  const state = askerOf(store.screen);
  const action = state?.verdict.request?.action;
  if (!state || action?.type !== 'question') return;
  const page = store.ui.page?.request;
  if (!page) {
    const [only, second] = action.questions;
    if (!number || second || only?.multiple || number > (only?.options.length ?? 0)) return openRequest(store, state);
    return answerByKey(store, state, { type: 'choices', choices: [{ options: [number] }] });
  }
  const { options = [], multiple } = questionOn(state, page) ?? {};
  const chosen = number ?? page.cursor + 1;
  if (chosen === options.length + 1) return moveChoice(store, Infinity);
  if (chosen > options.length) return;
  if (multiple && number) return tick(store, number);
  const choice = { options: page.ticked.length > 0 ? page.ticked.toSorted((a, b) => a - b) : [chosen] };
  const pressedAt = store.services.now();
  if (await wasMeant(store)) await addChoice(store, state, page, choice, pressedAt);
}

export function tick(store: DashboardStore, number?: number): void {
  const page = store.ui.page?.request;
  const question = page && questionOn(askerOf(store.screen), page);
  const option = number ?? (page?.cursor ?? 0) + 1;
  if (!page || !question || option > question.options.length) return;
  const ticked = page.ticked.includes(option)
    ? page.ticked.filter((other) => other !== option)
    : [...page.ticked, option];
  showPage(store, { ...page, ticked, cursor: option - 1 }, store.screen.cursor.index);
}

/** Moves among a question's options, and scrolls to keep the chosen one in sight. On the last, the user types their own. */
export function moveChoice(store: DashboardStore, by: number): void {
  const { frame, height, cursor: scroll } = store.screen;
  const [state, page] = [askerOf(store.screen), store.ui.page?.request];
  const question = page && questionOn(state, page);
  if (!state || !page || !question) return;
  store.ui.prompt?.onCancel?.(store.ui.prompt.text);
  store.update({ prompt: undefined });
  const cursor = clamp(page.cursor + by, 0, question.options.length);
  const heights = questionBlocks(question, page, frame.size.columns - 2).map(({ length }) => length);
  const [top, bottom] = [sum(heights.slice(0, cursor + 1)), sum(heights.slice(0, cursor + 2))];
  const first = Math.min(cursor === 0 ? 0 : top, Math.max(scroll.index, bottom - (height - 1)));
  showPage(store, { ...page, cursor }, first);
  if (cursor < question.options.length) return;
  const draftKey = `${page.answerId} ${page.choices.length}`;
  openReply(store, draftKey, 'your answer ›', 'answer', (text) => addChoice(store, state, page, { text }));
}

function openRequest(store: DashboardStore, { key, verdict }: SessionState): void {
  showPage(store, { sessionKey: key, answerId: verdict.request?.answerId ?? '', choices: [], cursor: 0, ticked: [] });
}

function showPage(store: DashboardStore, page: RequestPageState, scroll = 0): void {
  const row = findRow(store.rows, page.sessionKey)?.row;
  store.update({ page: row && requestPage(row, page, scroll) });
}

/** Goes on to the next question, or after the last one answers them all. */
async function addChoice(
  store: DashboardStore,
  state: SessionState,
  page: RequestPageState,
  choice: Choice,
  pressedAt = store.services.now(),
): Promise<boolean> {
  const next = { ...page, choices: [...page.choices, choice], cursor: 0, ticked: [] };
  if (!questionOn(state, next))
    return answerIfSeen(store, state, { type: 'choices', choices: next.choices }, pressedAt);
  if (!askerOn(store.screen.frame, page) || !wasSeen(store, state, pressedAt)) return false;
  showPage(store, next);
  return true;
}

async function answerByKey(store: DashboardStore, state: SessionState, answer: Reply): Promise<void> {
  const pressedAt = store.services.now();
  if (wasSeen(store, state, pressedAt) && (await wasMeant(store))) await answerIfSeen(store, state, answer, pressedAt);
}

async function wasMeant(store: DashboardStore): Promise<boolean> {
  const isAlone = await store.answering.rhythm.wasAlone();
  if (!isAlone) store.showMessage('Not sent: that key was held, or came with others. Press it once, by itself.');
  return isAlone;
}

/** If it was not, this opens the request in full, or says what is lacking. */
function wasSeen(store: DashboardStore, state: SessionState, at: number): boolean {
  const exposure = store.answering.exposure.of(state.verdict.request?.answerId ?? '', at);
  const isStillAsked = askerOf(store.screen)?.verdict.request?.answerId === state.verdict.request?.answerId;
  if (!isStillAsked) store.showMessage('Not sent: that request is no longer open.');
  else if (exposure === 'too-new')
    store.showMessage('Not sent: this has only just appeared. Read it, then press again.');
  else if (exposure === 'partly') store.showMessage('Not sent: some of it has not been on screen. Space scrolls.');
  else if (exposure === 'unseen' && store.ui.page) store.showMessage('Not sent: the terminal is too small to show it.');
  else if (exposure === 'unseen') openRequest(store, state);
  return isStillAsked && exposure === 'seen';
}

/** Resolves to whether the answer may have reached the agent. */
async function answerIfSeen(
  store: DashboardStore,
  state: SessionState,
  answer: Reply,
  pressedAt = store.services.now(),
): Promise<boolean> {
  const { answers } = store.services;
  const { answered } = store.answering;
  const answerId = state.verdict.request?.answerId;
  if (!answers || !answerId || answered.has(answerId) || !wasSeen(store, state, pressedAt)) return false;
  answered.add(answerId);
  const asked = clip(oneLine(needs(state.verdict, state.session.meta.cwd) ?? ''), 200).replace(/^run /, '');
  const [doing, done] = WORDS[answer.type];
  goToNextRequest(store, state);
  store.showMessage(`${doing}: ${asked}`);
  const result = await answers.answer(state.key, answerId, answer);
  if (result.status !== 'delivered') answered.delete(answerId);
  return report(store, result, `${done}: ${asked}`, state);
}

/** Where the preview cannot show a request, its page stays open for the next one, which saves a key each time. */
function goToNextRequest(store: DashboardStore, answered: SessionState): void {
  const { ui, screen, answering } = store;
  if (ui.drillIns.length > 0) return store.update({ page: undefined });
  const open = ({ state: { verdict }, attention }: ListRow): boolean =>
    attention === 'waiting' &&
    verdict.request?.answerId !== undefined &&
    !answering.answered.has(verdict.request.answerId);
  const rows = store.rows.filter((row) => screen.list?.choices.includes(row) ?? ui.find === '');
  const here = rows.findIndex((row) => row === findRow(store.rows, answered.key)?.root);
  const next = [...rows.slice(here + 1), ...rows].find(open);
  const wasPage = ui.page !== undefined;
  store.update({ page: undefined, ...(next && { selected: next.state.key }) });
  if (next && wasPage && store.screen.previewedRequest === undefined) openRequest(store, next.state);
}

function followUp(store: DashboardStore, { state, name }: ListRow): void {
  const { answers } = store.services;
  const why = answers?.whyNoPrompt(state.key);
  if (!answers || why) return store.showMessage(why ? `It cannot be sent a prompt: ${why}.` : READ_ONLY);
  openReply(store, state.key, `to ${clip(labelText(name), 24)} ›`, 'send', async (text) => {
    store.showMessage('Sending…');
    return report(store, await answers.send(state.key, text), `Sent to ${labelText(name)}.`, state);
  });
}

/** What is typed is kept as a draft unless `submit` resolves to true. */
function openReply(
  store: DashboardStore,
  draftKey: string,
  label: string,
  verb: string,
  submit: (text: string) => Promise<boolean>,
): void {
  const { drafts } = store.answering;
  const openedAt = store.services.now();
  const hints = [
    { key: 'enter', label: verb, short: verb },
    { key: 'esc', label: 'keep as a draft', short: 'keep' },
  ];
  async function onSubmit(text: string): Promise<void> {
    drafts.set(draftKey, text);
    if (store.services.now() - openedAt < MIN_REPLY_MS) return openReply(store, draftKey, label, verb, submit);
    if (await submit(text)) drafts.delete(draftKey);
  }
  const text = drafts.get(draftKey) ?? '';
  const onCancel = (typed: string): void => void drafts.set(draftKey, typed);
  const prompt = { label, text, hints, maxLength: MAX_REPLY_LENGTH, keepsLines: true, passesKeys: true };
  store.update({ prompt: { ...prompt, needsText: true, onSubmit, onCancel } });
}

function report(store: DashboardStore, result: DeliveryResult, done: string, { project }: SessionState): boolean {
  if (result.status === 'delivered') store.showMessage(done);
  else if (result.status === 'refused') store.showMessage(`Not sent: ${result.why} (${project}).`);
  else store.showMessage(`It may have been sent: ${result.why}. Look at ${project}'s pane.`);
  return result.status !== 'refused';
}

function explainNoAnswer(store: DashboardStore): void {
  const { state } = store.screen.subject ?? {};
  if (!store.services.answers) return store.showMessage(READ_ONLY);
  if (store.ui.page) return store.showMessage('That request is no longer open.');
  if (state?.verdict.state !== 'waiting') return store.showMessage('It is not asking anything.');
  // A start-up dialog has no action, and no hook could answer it.
  const advice =
    state.verdict.request?.action && store.services.answers.needsHook(state.key)
      ? ` Is the hook there? fleetwatch hooks status ${state.vendor}`
      : '';
  store.showMessage(`This can only be answered in its pane: v visits it.${advice}`);
}
