import { type DialogRules, meaningOf, type Patterns } from '../liveness/index.ts';

const STARTUP: Patterns = [
  [/Do you trust this folder\?/, 'trust this folder'],
  [/Connect a Provider|Select Authentication Method|How would you like to authenticate/, 'sign in'],
];

export const dialogs: DialogRules = {
  titles: [
    [/^✳/, 'asking'],
    [/^◐/, 'working'],
  ],
  startup: (screen) => (screen.includes('Type your message') ? undefined : meaningOf(screen, STARTUP)),
  followClaim: true,
};

/** A dialog takes the input box's place, so words that a reply only quotes have the box below them. */
export const SCREENS: Patterns<'asking' | 'working' | 'ready'> = [
  [/Waiting for user confirmation\.\.\.(?![^]*Type your message)/, 'asking'],
  [/esc to cancel\)/, 'working'],
  [/Type your message/, 'ready'],
];

/** The call that asks is marked with `?`, and its dialog follows. */
export function requestIn(screen: string): { heading: string | undefined; dialog: string } {
  const marked = [...screen.matchAll(/^ *\? (.+?) *←? *$/gm)].at(-1);
  return { heading: marked?.[1], dialog: screen.slice(marked?.index) };
}
