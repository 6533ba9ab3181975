import { call, during, edit, HOUR, MINUTE, plan, prompt, read, reply, run, type Story } from '../script.ts';

export const mobile: Story = {
  project: 'mobile',
  script: during(
    -35 * MINUTE,
    -8 * MINUTE,
    prompt('port the settings screen'),
    read('src/screens/Settings.tsx', 1, 240),
    edit('src/screens/Settings.tsx', '<LegacyList>', '<SectionList>'),
    plan(
      'List the settings',
      'Port the layout',
      'Port the toggles',
      'Port the pickers',
      'Add tests',
      'Delete the old screen',
    )(3),
    { kind: 'limit' },
  ),
};

export const docs: Story = {
  project: 'docs',
  script: during(
    -HOUR,
    -50 * MINUTE,
    prompt('which guides still mention the v1 API?'),
    run('rg -l /v1/ guides', 'guides/auth.md\nguides/paging.md\n'),
    reply('Two: auth.md and paging.md.'),
  ),
};

export const infra: Story = {
  project: 'infra',
  script: during(
    -2 * HOUR,
    -100 * MINUTE,
    prompt('why does the plan replace the load balancer?'),
    read('network/balancer.tf', 1, 85),
    run('terraform plan', 'Plan: 1 to add, 0 to change, 1 to destroy.\n'),
    reply('Its subnets changed, which forces a replacement.'),
  ),
};

export const notebooks: Story = {
  project: 'notebooks',
  exited: true,
  script: during(
    -5 * HOUR,
    -290 * MINUTE,
    prompt('clear the outputs of every notebook'),
    run('nbstripout *.ipynb', ''),
    reply('Cleared 17 notebooks.'),
  ),
};

export const trainer: Story = {
  remote: true,
  project: 'trainer',
  exited: true,
  script: during(
    -20 * HOUR,
    -19 * HOUR,
    prompt('resume the run'),
    read('configs/large.yaml', 1, 64),
    run('sbatch train.sh --resume', 'Submitted batch job 88113\n'),
    reply('Resumed from step 41,000 as job 88113.'),
  ),
};

export const parser: Story = {
  project: 'parser',
  script: during(
    -3 * HOUR,
    -170 * MINUTE,
    prompt('speed up the lexer on long strings'),
    read('src/lexer.rs', 1, 140),
    run('cargo test | tail -1', 'test result: FAILED. 41 passed; 2 failed\n'),
    reply('All tests pass.'),
  ),
};

export const locales: Story = {
  project: 'locales',
  script: during(
    -200 * MINUTE,
    -190 * MINUTE,
    prompt('which strings have no Japanese translation?'),
    run('i18n missing ja', 'cart.empty\ncart.retry\n'),
    reply('Two: cart.empty and cart.retry.'),
  ),
};

export const invoices: Story = {
  project: 'invoices',
  exited: true,
  script: during(
    -20 * MINUTE,
    -12 * MINUTE,
    prompt('renumber the credit notes'),
    read('invoices/numbering.py', 1, 60),
    call({ type: 'run', command: 'python renumber.py' }),
  ),
};

export const icons: Story = {
  project: 'icons',
  exited: true,
  script: during(
    -7 * HOUR,
    -410 * MINUTE,
    prompt('shrink the SVG icons'),
    run('svgo -f icons', '212 files, 41% smaller\n'),
    reply('All 212 are done, and 41% smaller.'),
  ),
};
