import type { KeyBinding } from '../key-binding.ts';
import type { ScreenPlan } from '../screen.ts';
import { allow, choose, deny, moveChoice, reply, tick } from './actions.ts';
import { questionOn } from './RequestPage.tsx';
import { askerOf, requestInSight } from './sight.ts';
import { visit } from './visit.ts';

const ANSWERING = ['table', 'drill-in', 'page'] as const;

const kindAsked = (screen: ScreenPlan): string | undefined => askerOf(screen)?.verdict.request?.kind;
const unlessOtherPage = ({ ui: { page } }: ScreenPlan): boolean => !page || page.request !== undefined;
const question = (screen: ScreenPlan): ReturnType<typeof questionOn> =>
  screen.ui.page?.request && questionOn(askerOf(screen), screen.ui.page.request);
const onQuestionPage = (screen: ScreenPlan): boolean => question(screen) !== undefined;

/** They come first in the key map, so that on a question's page they take the keys that otherwise scroll. */
export const answerKeys: readonly KeyBinding[] = [
  {
    keys: ['y'],
    run: allow,
    in: ANSWERING,
    when: unlessOtherPage,
    help: ['Answer', 'allow the request, once. One that is cut opens in full first'],
    hint(screen) {
      const kind = kindAsked(screen);
      if (!kind || kind === 'answer') return false;
      return requestInSight(screen)
        ? { label: 'allow once', short: 'allow' }
        : { label: 'read it in full', short: 'read' };
    },
  },
  {
    keys: ['x'],
    run: deny,
    in: ANSWERING,
    when: unlessOtherPage,
    help: ['Answer', 'deny the request; the agent goes on'],
    hint: (screen) =>
      kindAsked(screen) !== undefined && kindAsked(screen) !== 'answer' && { label: 'deny', short: 'deny' },
  },
  {
    keys: ['1', '2', '3', '4', '5', '6', '7', '8', '9'],
    run: (store, _, key) => choose(store, Number(key)),
    in: ['table', 'page'],
    when: (screen) => kindAsked(screen) === 'answer',
    help: ['Answer', 'answer a question with that option, except in the drill-in'],
    hint(screen) {
      const action = askerOf(screen)?.verdict.request?.action;
      const count = action?.type === 'question' ? (action.questions[0]?.options.length ?? 0) : 0;
      const key = `1-${Math.min(count, 9)}`;
      return count > 1 && screen.previewedRequest !== undefined && { key, label: 'choose', short: 'choose' };
    },
  },
  {
    keys: ['i'],
    run: reply,
    in: ANSWERING,
    when: unlessOtherPage,
    help: ['Answer', 'reply: answer a question, deny with a reason, or send a follow-up prompt'],
    hint(screen) {
      const { subject, mode, frame } = screen;
      const kind = kindAsked(screen);
      if (kind === 'answer') return mode !== 'page' && { label: 'answer', short: 'answer' };
      if (kind) return { label: kind === 'plan' ? 'ask for changes' : 'deny and say why' };
      const isIdle = mode !== 'page' && subject?.state.verdict.state === 'idle';
      return isIdle && frame.takesPrompt?.(subject.state) === true && { label: 'reply', short: 'reply' };
    },
  },
  {
    keys: ['v'],
    run: visit,
    in: ['table', 'drill-in'],
    help: ['Answer', "visit the agent's pane, and come back once it is working again"],
    hint: (screen) =>
      screen.subject?.state.verdict.state === 'waiting' &&
      screen.subject.state.presence.pane !== undefined &&
      !screen.subject.state.stale &&
      !kindAsked(screen) && { label: 'visit', short: 'visit' },
  },
  {
    keys: ['j', 'down'],
    run: (store) => moveChoice(store, 1),
    in: ['page'],
    when: onQuestionPage,
    hint: () => ({ key: '↑↓', label: 'choose', short: 'choose' }),
  },
  { keys: ['k', 'up'], run: (store) => moveChoice(store, -1), in: ['page'], when: onQuestionPage },
  {
    keys: ['space'],
    run: (store) => tick(store),
    in: ['page'],
    when: (screen) => question(screen)?.multiple === true,
    hint: () => ({ label: 'tick', short: 'tick' }),
  },
  {
    keys: ['enter'],
    run: (store) => choose(store),
    in: ['page'],
    when: onQuestionPage,
    hint: () => ({ label: 'answer', short: 'answer' }),
  },
];
