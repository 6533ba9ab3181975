import type { DemoTool } from '../../../adapters/demo.ts';
import {
  at,
  call,
  during,
  edit,
  MINUTE,
  passes,
  plan,
  prompt,
  read,
  remark,
  reply,
  result,
  run,
  times,
  type Story,
} from '../script.ts';

const etlPlan = plan('Find the duplicates', 'Choose the record to keep', 'Merge them', 'Run the tests');
const etlTests: DemoTool = { type: 'run', command: 'pytest tests/customers' };

export const etl: Story = {
  remote: true,
  project: 'etl',
  script: [
    ...during(
      -11 * MINUTE,
      -20,
      prompt('dedupe the customers'),
      etlPlan(0),
      read('jobs/customers.py', 1, 170),
      etlPlan(2),
      run('python -m jobs.dedupe', 'merged 412 rows\n'),
      etlPlan(3),
      call(etlTests),
    ),
    ...at(2, result(etlTests, passes(38)), etlPlan(4), reply('Merged 412 duplicates; tests pass.')),
  ],
};

export const website: Story = {
  project: 'website',
  script: [
    ...during(
      -3 * MINUTE,
      -5,
      prompt('fix the footer links'),
      read('src/Footer.astro', 1, 75),
      edit('src/Footer.astro', '<a href="/doc">', '<a href="/docs">'),
    ),
    ...at(7, reply('Fixed 6 links. Shall I open a PR?')),
  ],
};

const e2ePlan = plan('Build the app', 'Seed the database', 'Run the suite');
const e2eTests: DemoTool = { type: 'run', command: 'npm run test:e2e' };

export const e2e: Story = {
  project: 'shop',
  title: 'e2e',
  script: [
    ...during(
      -6 * MINUTE,
      -4 * MINUTE,
      prompt('run the whole e2e suite'),
      e2ePlan(0),
      read('package.json', 1, 60),
      run('npm run build', 'built in 21s\n'),
      run('npm test', passes(480)),
      run('npm run seed', 'seeded 240 products\n'),
      e2ePlan(2),
      call(e2eTests),
    ),
    ...at(70, result(e2eTests, passes(212)), e2ePlan(3), reply('All 212 tests pass.')),
  ],
};

export const search: Story = {
  remote: true,
  project: 'search',
  script: [
    ...during(
      -26 * MINUTE,
      -15,
      prompt('rebuild the index'),
      plan('Read the segment format', 'Stream the merge', 'Rebuild', 'Compare results', 'Swap it in')(1),
      read('src/segment.rs', 1, 200),
      times(9, () => read('src/index.rs', 880, 1140)),
      run('cargo check', 'error[E0502]: cannot borrow `self.segments` as mutable\n', 101),
      times(9, () => read('src/index.rs', 880, 1140)),
    ),
    // Each read follows the last at once, so that one is always under way.
    ...Array.from({ length: 12 }, (_, turn) =>
      during(8 * turn - 1, 8 * turn + 7, read('src/index.rs', 880, 1140)),
    ).flat(),
  ],
};

const authPlan = plan(
  'Map the session code',
  'Add the client',
  'Define the keys',
  'Port the store',
  'Port the tests',
  'Migrate live sessions',
  'Remove the table',
);
const portStore = { type: 'delegate', task: 'Port the session store' } as const;
const portTests = { type: 'delegate', task: 'Port the session tests' } as const;

export const auth: Story = {
  project: 'auth',
  branch: 'redis-sessions',
  script: [
    ...during(
      -9 * MINUTE,
      -2 * MINUTE,
      prompt('move sessions to redis'),
      read('src/store.ts', 1, 130),
      authPlan(3),
      call(portStore),
      call(portTests),
    ),
    ...during(
      46,
      48,
      result(portStore, 'The store now uses Redis.'),
      result(portTests, 'The tests pass.'),
      authPlan(5),
    ),
  ],
  subagents: {
    [portStore.task]: [
      ...during(-2 * MINUTE, -10, prompt(portStore.task), read('src/store.ts', 1, 130)),
      ...during(-2, 12, edit('src/store.ts', '  return db.sessions.find(id);', '  return redis.get(keyOf(id));')),
      ...during(14, 44, run('npx tsc', ''), reply('The store now uses Redis.')),
    ],
    [portTests.task]: [
      ...during(-2 * MINUTE, -30, prompt(portTests.task), read('test/store.test.ts', 1, 95)),
      ...during(16, 45, run('npm test store', passes(22)), reply('The tests pass.')),
    ],
  },
};

export const mood: Story = {
  project: 'ios-app',
  script: [
    ...at(-20, prompt('add a mood screen')),
    ...during(
      9,
      55,
      remark('I will follow the journal screen.'),
      plan('Add MoodView', 'Link it from the tab bar')(0),
      read('App/JournalView.swift', 1, 110),
      edit('App/Tabs.swift', '    JournalView()', '    JournalView()\n    MoodView()'),
      reply('The mood screen is the third tab.'),
    ),
  ],
};
