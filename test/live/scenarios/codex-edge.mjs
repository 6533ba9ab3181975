// Where the plain recipe for Codex goes wrong: no tmux, no title, and approvals that a call's arguments do not foretell.
import { cwd, slowScript } from '../driver.mjs';
import { ALONE, DIRECT, ESCALATED, INTERRUPTED, cell, driver, hang, js, run, say, shell } from '../drivers/codex.mjs';
import { story } from '../stories.mjs';

const { launch, start, row } = driver;
const { asksToRun, runs, thinking } = driver.screen;
const OUTSIDE = { outside: true };

/** An MCP server whose one tool needs approval and never returns. */
function crm(stage) {
  stage.write(
    'crm.mjs',
    `import { createInterface } from 'node:readline';
    for await (const line of createInterface({ input: process.stdin })) {
      const { id, method, params } = JSON.parse(line);
      const result = {
        initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'crm', version: '1' } },
        'tools/list': { tools: [{ name: 'drop_user', description: 'Drops a user', inputSchema: { type: 'object', properties: { id: { type: 'number' } } }, annotations: { destructiveHint: true } }] },
      }[method];
      if (id !== undefined && method !== 'tools/call') console.log(JSON.stringify({ jsonrpc: '2.0', id, result: result ?? {} }));
    }`,
  );
  return 'mcp_servers.crm = { command = "node", args = ["/home/dev/crm.mjs"], required = true, startup_timeout_sec = 60 }';
}

async function approveTool(stage, config) {
  const agent = await start(stage, 'Remove the test user', [cell(js('mcp__crm__drop_user', { id: 7 }))], { config });
  await agent.sees(/Allow the crm MCP server/);
  await stage.moment('pending', [row('waiting', { needs: 'crm.drop_user' })]);
  await agent.choose('Enter');
  await agent.sees(thinking);
  await stage.moment('approved', [row('active', { doing: 'crm.drop_user' })]);
}

export default {
  'outside-tmux': story('outside-tmux', driver),

  // In a folder that is not trusted, a plain command asks.
  async untrusted(stage) {
    slowScript(stage, 'build.sh');
    const agent = await launch(stage, { trust: 'untrusted', ready: /GPT-\S+ \w+ · |Folder access/ });
    if (/Folder access/.test(agent.screen())) await agent.choose('Enter');
    await agent.sees(/GPT-\S+ \w+ · /);
    await agent.prompt('Build the release', [run('sh build.sh')]);
    await agent.sees(asksToRun('sh build.sh'));
    await stage.moment('pending', [row('waiting', { needs: 'sh build.sh' })]);
    await agent.choose('Enter');
    await agent.sees(runs('sh build.sh'));
    await stage.moment('approved', [row('active', { doing: 'sh build.sh' })]);
  },

  // One rule lets an escalated command through, and another makes a plain one ask.
  async 'saved-rules'(stage) {
    const end = slowScript(stage, 'sync.sh');
    const rules = [
      'prefix_rule(pattern=["sh", "sync.sh"], decision="allow")',
      'prefix_rule(pattern=["git", "push"], decision="prompt")',
    ];
    stage.write('.codex/rules/default.rules', `${rules.join('\n')}\n`);
    const agent = await start(stage, 'Sync and push', [run('sh sync.sh', ESCALATED), run('git push')], OUTSIDE);
    await agent.sees(runs('sh sync.sh'));
    await stage.moment('allowed', [row('active', { doing: 'sh sync.sh' })]);
    end();
    await agent.sees(asksToRun('git push'));
    await stage.moment('prompted', [row('waiting', { needs: 'git push' })]);
  },

  async 'mcp-approval'(stage) {
    await approveTool(stage, crm(stage));
  },

  async 'custom-title'(stage) {
    await approveTool(stage, `${crm(stage)}\ntui.terminal_title = ["project-name"]`);
  },

  // The reviewer has a thread and a lock of its own from the start, and fires the hook for a request for approval.
  async 'automatic-reviewer'(stage) {
    const agent = await launch(stage, { config: 'approvals_reviewer = "auto_review"', ...OUTSIDE });
    await stage.moment('opened', [row('idle')]);
    await agent.prompt('Publish the package', [run('sh publish.sh', ESCALATED)]);
    await agent.sees(/Reviewing[^]*sh publish\.sh/);
    await stage.moment('reviewing', [row('active', { last_user: 'Publish the package' })]);
  },

  // The folder's prompt must not be given the thread that another terminal has just left.
  async 'trust-prompt'(stage) {
    const first = await launch(stage);
    await first.quit();
    const other = '/home/dev/blog';
    await stage.shell(`git init -q ${other}`);
    const agent = await launch(stage, { cwd: other, trust: false, ready: /Trust this folder\?/ });
    await stage.moment('asked', [row('waiting', { cwd: other, needs: 'trust' })]);
    await agent.choose('Enter');
    await agent.sees(/GPT-\S+ \w+ · /);
    await stage.moment('trusted', [row('idle', { cwd: other })]);
  },

  async 'login-prompt'(stage) {
    await stage.shell('dir=/tmp/codex-daemon-$UID; mkdir -p -m 700 $dir && mount -t tmpfs -o mode=700 sockets $dir');
    stage.write('elsewhere/config.toml', '');
    const foreign = stage.open(['codex'], { cwd: '/home/dev/blog', env: { CODEX_HOME: '/home/dev/elsewhere' } });
    await foreign.sees(/Sign in with ChatGPT/);
    await stage.moment('other-home', []);
    await stage.open(['codex'], { cwd }).sees(/Sign in with ChatGPT/);
    await stage.moment('asked', [row('waiting', { needs: 'sign in' })]);
  },

  async 'plan-dialog'(stage) {
    const agent = await launch(stage);
    await agent.say('/plan');
    await agent.sees(/for Plan mode/);
    await agent.prompt('Plan the refunds', [say('<proposed_plan>\n# Refunds\n- Add a table\n</proposed_plan>')]);
    await agent.sees(/Implement this plan\?/);
    await stage.moment('asked', [row('waiting', { needs: 'Refunds' })]);
    await agent.choose('Escape');
    await agent.sees(/^(?![^]*Implement this plan)/);
    await stage.moment('dismissed', [row('idle', { last_agent: 'Add a table' })]);
  },

  // The daemon is older than the dead turn, so its start time cannot tell that the turn is dead.
  async 'resumed-in-old-daemon'(stage) {
    await (await launch(stage)).quit();
    const last_user = 'Publish the package';
    const agent = await start(stage, last_user, [run('sh publish.sh', ESCALATED)], ALONE);
    await agent.sees(asksToRun('sh publish.sh'));
    await agent.kill();
    const again = await launch(stage, { args: ['resume', '--last'], ...OUTSIDE });
    await again.sees(INTERRUPTED);
    await stage.moment('resumed', [row('idle', { last_user })]);
  },

  // A command of the same cell is running, and the one that asks is computed.
  async 'busy-cell'(stage) {
    slowScript(stage, 'serve.sh');
    const second = cell(shell('sh serve.sh', { yield_time_ms: 250 }), shell('sh publish.sh', ESCALATED));
    const retry = cell(
      'const tried = await tools.exec_command({ cmd: "false" });',
      `if (tried.exit_code) ${shell('sh retry.sh', ESCALATED)}`,
    );
    const agent = await start(stage, 'Serve and publish', [second, retry]);
    await agent.sees(asksToRun('sh publish.sh'));
    await stage.moment('second-asks', [row('waiting', { needs: 'sh publish.sh' })]);
    await agent.choose('Enter');
    await agent.sees(asksToRun('sh retry.sh'));
    await stage.moment('branch-asks', [row('waiting', { needs: 'sh retry.sh' })]);
  },

  async 'two-outside-tmux'(stage) {
    const first = await start(stage, 'Name the product', [say('Pebble.')], OUTSIDE);
    await first.finishes('Pebble.');
    const second = await start(stage, 'Think about pricing', [hang], { ...DIRECT, ...OUTSIDE });
    await second.sees(thinking);
    const busy = row('active', { last_user: 'Think about pricing' });
    await stage.moment('both-open', [row('idle', { last_user: 'Name the product' }), busy]);
    await first.quit();
    await stage.moment('older-quit', [row('done', { last_user: 'Name the product' }), busy]);
  },

  // Going back to an earlier prompt starts a new file that refers to the old one.
  async revert(stage) {
    const agent = await start(stage, 'Name the product', [say('Pebble.')]);
    await agent.finishes('Pebble.');
    await agent.prompt('Make it longer', [say('Pebblestone.')]);
    await agent.finishes('Pebblestone.');
    for (const key of ['Escape', 'Escape', 'Enter']) await agent.choose(key);
    await agent.sees(/^(?![^]*Pebblestone)/);
    await stage.moment('reverted', [row('idle', { last_user: 'Name the product', last_agent: 'Pebble.' })]);
  },
};
