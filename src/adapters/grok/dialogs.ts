// What Grok shows in its pane. It opens a session at launch, unless one of these dialogs holds it up.
import { type DialogRules, meaningOf, type Patterns } from '../liveness/index.ts';

export const CHOICES = /^\s*┃ +\d \([●○]\) /m;

const STARTUP: Patterns = [
  [/Do you trust the contents of this directory\?/, 'trust this folder'],
  [/Login with |Approve in your browser|Waiting for login|Paste your token/, 'sign in'],
];

export const dialogs: DialogRules = {
  titles: [[/Action Required/, 'asking']],
  startup: (screen) => meaningOf(screen, STARTUP),
};

export const suspectDialog = (): string => 'trust this folder or sign in';
