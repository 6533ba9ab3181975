// Only what a person typed is `last_user`, whichever program put the message together.
import { describe, expect, test } from 'vitest';
import { claude, codex, copilot, gemini, grok, sessionOf } from '../support/records.ts';

const TYPED = 'Centre the logo';
const WRAPPED = [
  `# Files mentioned by the user:\n\n## a.png: /tmp/a.png\n\n## My request for Codex:\n${TYPED}`,
  `\n# Context from my IDE setup:\r\n\r\n## Active file: a.css\r\n\r\n## My request:\r\n${TYPED}\r\n`,
  `# Selected text:\n\n## Selection 1\n## My request:\nquoted\n\n## My request:\n${TYPED}`,
  `<in-app-browser-context source="ambient-ui-state">\nurl: x\n</in-app-browser-context>\n\n## My request:\n${TYPED}`,
  `<system_instruction>\nYou are working inside Conductor.\n</system_instruction>\n\n${TYPED}`,
  `<ide_opened_file>a.css</ide_opened_file><ide_selection>b</ide_selection>${TYPED}`,
  `<recommended_plugins>\nx\n</recommended_plugins>\n${TYPED}`,
  `${TYPED}\n\n<system-reminder>\nPlan mode is on.\n</system-reminder>`,
  `<current_datetime>2026</current_datetime>\n\n${TYPED}\n\n<reminder>\nx\n</reminder>`,
  `<user_info>x</user_info>\n<user_query>\n${TYPED}\n</user_query>`,
];
const INJECTED = [
  '<subagent_notification>{"status":"done"}</subagent_notification>',
  '<codex_internal_context source="goal">Keep going.</codex_internal_context>',
  '<codex_delegation><input>Do it</input></codex_delegation>',
  '<heartbeat><automation_id>a</automation_id></heartbeat>',
  '<teammate-message teammate_id="a">Done</teammate-message>',
  '<turn_aborted>The user interrupted.</turn_aborted>',
  '# Context from my IDE setup:\n\n## Open tabs:\n- a.css',
];
const OWN = [
  '<div class="logo">x</div> is off centre',
  '<my_notes>a</my_notes>\nSummarise these',
  'Why is there a <system-reminder>x</system-reminder>',
  'Some background.\n\n## My request:\nFix it',
];

describe.for(Object.entries({ claude, codex, copilot, gemini, grok }))('%s', ([, vendor]) => {
  const lastUser = async (text) =>
    (await sessionOf(vendor, [vendor.start(), vendor.prompt('First'), vendor.reply('Yes'), vendor.prompt(text)])).row
      .last_user;
  const lastUsers = (texts) => Promise.all(texts.map(lastUser));

  test("an app's context is taken off the person's words", async () => {
    expect(await lastUsers(WRAPPED)).toEqual(WRAPPED.map(() => TYPED));
  });
  test('a message that no person wrote leaves the last prompt as it was', async () => {
    expect(await lastUsers(INJECTED)).toEqual(INJECTED.map(() => 'First'));
  });
  test("the person's own tags and headings stay", async () => {
    expect(await lastUsers(OWN)).toEqual(OWN);
  });
});

test.each([
  'Stop hook feedback:\n[lint]: failed',
  'Base directory for this skill: /x\n\n# Skill',
  '[Image: source: /a.png]',
])("Claude Code's own %j is no prompt", async (text) => {
  expect((await sessionOf(claude, [claude.prompt('First'), claude.prompt(text)])).row.last_user).toBe('First');
});
