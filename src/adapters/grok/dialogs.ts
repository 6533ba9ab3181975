// What Grok shows in its pane. It opens a session at launch, unless one of these dialogs holds it up.
import { type DialogRules, meaningOf, type Patterns, type Suspicion } from '../liveness/index.ts';

export const CHOICES = /^\s*┃ +\d \([●○]\) /m;

const STARTUP: Patterns = [
  [/Do you trust the contents of this directory\?/, 'trust this folder'],
  [/Login with |Approve in your browser|Waiting for login|Paste your token/, 'sign in'],
];

export const dialogs: DialogRules = {
  titles: [[/Action Required/, 'asking']],
  startup: (screen) => meaningOf(screen, STARTUP),
};

export function suspectDialog(): Suspicion {
  const because = 'it has no pane, and has opened no session';
  return { because, message: 'trust this folder or sign in', afterMs: 5000 };
}
