import { type DialogRules, meaningOf, type Patterns } from '../liveness/index.ts';

/** Empty, or holding a draft or a prompt that was taken back. Its first mark is `*` when all is allowed. */
const INPUT_BOX = /Type your message|^─{20,}.*\n[>*] /m;
const STARTUP: Patterns = [
  [/Do you trust this folder\?/, 'trust this folder'],
  [/Connect a Provider|Select Authentication Method|How would you like to authenticate/, 'sign in'],
];

export const dialogs: DialogRules = {
  titles: [
    [/^✳/, 'asking'],
    [/^◐/, 'working'],
  ],
  startup: (screen) => (INPUT_BOX.test(screen) ? undefined : meaningOf(screen, STARTUP)),
  followClaim: true,
};

/** A dialog takes the input box's place, so words that a reply only quotes have the box below them. */
export const SCREENS: Patterns<'asking' | 'working' | 'ready'> = [
  [new RegExp(String.raw`Waiting for user confirmation\.\.\.(?![^]*(${INPUT_BOX.source}))`, 'm'), 'asking'],
  [/esc to cancel\)/, 'working'],
  [INPUT_BOX, 'ready'],
];

/** The call that asks is marked with `?`, and its dialog follows. */
export function requestIn(screen: string): { heading: string | undefined; dialog: string } {
  const marked = [...screen.matchAll(/^ *\? (.+?) *←? *$/gm)].at(-1);
  return { heading: marked?.[1], dialog: screen.slice(marked?.index) };
}
