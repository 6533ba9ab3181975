// What is true of Gemini CLI sessions, each truth read first from the agent's own screen.
import { cwd } from '../driver.mjs';
import { bash, driver, edit, fail, say } from '../drivers/gemini.mjs';
import { stories } from '../stories.mjs';

const { start, row } = driver;
const { asksToRun } = driver.screen;

export default {
  ...stories(driver, {
    // The files are the same before and after the approval.
    'approval-given': { name: 'bash-permission' },
    todos: { launch: { model: 'gemini-2.5-pro' } },
    clear: { moments: { cleared: false } },
    'approval-refused': false,
    'killed-running': false,
    'outside-tmux': false,
  }),

  // The dialog shows only in the pane's text: the files and the pane's title look like a slow model.
  async 'usage-limit'(stage) {
    const last_user = 'Summarise the refunds';
    const daily = {
      '@type': 'type.googleapis.com/google.rpc.QuotaFailure',
      violations: [{ quotaId: 'GenerateRequestsPerDayPerProjectPerModel' }],
    };
    const agent = await start(stage, last_user, [fail(429, 'RESOURCE_EXHAUSTED', 'Daily quota exceeded', [daily])]);
    await agent.sees(/Usage limit reached[^]*2\. Stop/);
    await stage.moment('dialog', [{ vendor: 'gemini', state: ['waiting', 'error'], cwd, last_user }]);
    await agent.choose('2');
    await agent.finishes('exhausted your daily quota');
    await stage.moment('stopped', [row('error', { last_user })]);
  },

  // The transcript is the same throughout, and after 30 quiet seconds the title asks for action although nothing does.
  async batch(stage) {
    stage.write('shop/prices.toml', 'vat = 19\n');
    stage.write('shop/deploy.sh', 'echo started; sleep 600\n');
    const agent = await start(stage, 'Ship the new rate', [
      [bash('sh lint.sh'), edit('prices.toml', '19', '21'), bash('sh deploy.sh')],
    ]);
    await agent.sees(asksToRun('sh lint.sh'));
    await stage.moment('first', [row('waiting', { needs: 'sh lint.sh' })]);
    await agent.choose('Enter');
    await agent.sees(/Apply this change\?/);
    await stage.moment('second', [row('waiting', { needs: 'prices.toml' })]);
    await agent.choose('Enter');
    await agent.sees(asksToRun('sh deploy.sh'));
    await stage.moment('third', [row('waiting', { needs: 'sh deploy.sh' })]);
    await agent.choose('Enter');
    await stage.shell(`until tmux display -pt ${agent.id} '#{pane_title}' | grep -q Working; do sleep 0.1; done`);
    await stage.shell(`until tmux display -pt ${agent.id} '#{pane_title}' | grep -q Action; do sleep 0.5; done`);
    await agent.sees(/[⊶⊷] +Shell sh deploy\.sh/);
    await stage.moment('quiet-command', [row('active', { doing: 'sh deploy.sh' })]);
  },

  // Both dialogs leave the title at "Ready", and the first restarts the worker.
  async 'first-run'(stage) {
    stage.keep('.gemini/tmp', '.gemini/trustedFolders.json');
    const pane = stage.open(['gemini'], { cwd });
    await pane.sees(/Do you trust the files in this folder/, 120);
    await stage.moment('trust', [row('waiting', { needs: 'trust' })]);
    pane.press('Enter');
    await pane.sees(/How would you like to authenticate/, 120);
    await stage.moment('login', [row('waiting', { needs: 'sign in' })]);
  },

  // The newest session belongs to the older process.
  async 'clear-beside-another'(stage) {
    const older = await start(stage, 'Describe the old logo', [say('A blue fish.')]);
    await older.finishes('A blue fish.');
    const newer = await start(stage, 'Name the new product', [say('Call it Pebble.')]);
    await newer.finishes('Call it Pebble.');
    await older.clear('A blue fish');
    await older.prompt('Draw a new logo', [bash('sh draw.sh')]);
    await older.sees(asksToRun('sh draw.sh'));
    await stage.moment('pending', [
      row('done', { last_user: 'Describe the old logo' }),
      row('idle', { last_user: 'Name the new product' }),
      row('waiting', { last_user: 'Draw a new logo', needs: 'sh draw.sh' }),
    ]);
  },

  // Compressing writes a summary and the newest messages again, as if they had been typed.
  async compress(stage) {
    const catalogue = Array.from({ length: 700 }, (_, at) => ((at * 7919) % 10_007).toString(36)).join(' ');
    const agent = await start(stage, 'List the product codes', [
      say(`${catalogue} That is all.`),
      say('There are 700.'),
    ]);
    await agent.finishes('That is all.');
    await agent.say('Count them');
    await agent.finishes('There are 700.');
    await agent.say('/compress');
    await agent.finishes('compressed from');
    await stage.moment('compressed', [row('idle', { last_user: 'Count them', last_agent: 'There are 700.' })]);
  },
};
