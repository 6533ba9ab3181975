// Only what a person typed is `last_user`, whichever program put the message together.
import { describe, expect, test } from 'vitest';
import { claude, codex, copilot, gemini, grok, kimi, pi, qwen, sessionOf } from '../support/records.ts';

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
  `<image name=[Image #1] path="/a.png">\n</image>\n${TYPED}`,
  `<external_codex_apps_open_page>x</external_codex_apps_open_page>\n${TYPED}`,
  `<permissions instructions>x</permissions instructions>\n${TYPED}`,
  `# AGENTS.md instructions for /shop\n\n<INSTRUCTIONS>\nBe brief.\n</INSTRUCTIONS>\n${TYPED}`,
  `<send_user_message_question_reply>\n[{"question":"What next?","answer":"${TYPED}"}]\n</send_user_message_question_reply>`,
];
const INJECTED = [
  '<subagent_notification>{"status":"done"}</subagent_notification>',
  '<codex_internal_context source="goal">Keep going.</codex_internal_context>',
  '<codex_delegation><input>Do it</input></codex_delegation>',
  '<heartbeat><automation_id>a</automation_id></heartbeat>',
  '<teammate-message teammate_id="a">Done</teammate-message>',
  '<turn_aborted>The user interrupted.</turn_aborted>',
  '# Context from my IDE setup:\n\n## Open tabs:\n- a.css',
  '# In app browser:\n- The user has the in-app browser open.',
  '<command-name>/exit</command-name>\n<command-message>exit</command-message>\n<command-args></command-args>',
  '<task-notification>\n<status>done</status>\n</task-notification>\nRead the output file for the result.',
  '<wake reason="timer">x</wake>',
  '[SYSTEM NOTIFICATION - NOT USER INPUT]\nThis is an automated background-task event.',
  '[SYSTEM DIRECTIVE: OH-MY-OPENCODE - TODO CONTINUATION]\nGo on.',
  '<system-reminder>Done</system-reminder>\n<!-- OMO_INTERNAL_INITIATOR -->',
  'Warning: apply_patch was requested via exec_command. Use the apply_patch tool.',
  'Stop hook feedback:\n[lint]: failed',
  'Base directory for this skill: /x\n\n# Skill',
  '[Image: source: /a.png]',
];
const OWN = [
  '<div class="logo">x</div> is off centre',
  '<my_notes>a</my_notes>\nSummarise these',
  'Why is there a <system-reminder>x</system-reminder>',
  'Some background.\n\n## My request:\nFix it',
  'Warning: this drops the table. Go ahead anyway',
  '[system] tests are red',
];

describe.for(Object.entries({ claude, codex, copilot, gemini, grok, kimi, pi, qwen }))('%s', ([, vendor]) => {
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
  test('a command that prompts the model is as it was typed', async () => {
    const tags =
      '<command-message>ship</command-message>\n<command-name>/ship</command-name>\n<command-args>v2</command-args>';
    expect(await lastUser(tags)).toBe('/ship v2');
  });
});
