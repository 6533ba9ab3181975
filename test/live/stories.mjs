// What happens with every agent, written once over a driver. Each truth is first read from the agent's own screen.
import { cwd, literal, slowScript } from './driver.mjs';
import { hang, setScript } from './models/script.mjs';

/** For an agent that draws nothing of a command, the running process is the evidence. */
export const untilRunning = (stage, command) =>
  stage.shell(`until pgrep -xf '${command}'; do sleep 0.2; done`, 120_000);

/** Each is given the stage, the driver, and options for its first launch. It may return its agent, for a sequel. */
const STORIES = {
  async 'plain-turn'(stage, { launch, row, replies: { say, think } }, options) {
    const last = { last_user: 'Explain the checkout flow', last_agent: 'It has three steps.' };
    const agent = await launch(stage, options);
    await stage.moment('opened', [row('idle')]);
    await agent.prompt(last.last_user, [[...(think ? [think('A short answer will do.')] : []), say(last.last_agent)]]);
    await agent.finishes(last.last_agent);
    await stage.moment('idle', [row('idle', last)]);
    await agent.quit();
    await stage.moment('quit', [row('done', last)]);
    return agent;
  },

  async 'approval-given'(stage, { start, row, screen, replies: { say, remark, command } }, options) {
    const end = slowScript(stage, 'migrate.sh');
    const last_user = 'Migrate the database';
    const replies = [[remark('Migrating now.'), command('sh migrate.sh')], say('Migrated.')];
    const agent = await start(stage, last_user, replies, options);
    await agent.sees(screen.asksToRun('sh migrate.sh'));
    await stage.moment('pending', [row('waiting', { last_user, needs: 'sh migrate.sh' })]);
    await agent.approve();
    await agent.sees(screen.runs('sh migrate.sh'));
    await stage.moment('approved', [row('active', { last_user, doing: 'sh migrate.sh' })]);
    end();
    await agent.finishes('Migrated.');
    await stage.moment('finished', [row('idle', { last_user, last_agent: 'Migrated.' })]);
  },

  // Some agents end the turn at a refusal, and others tell the model, which then has the last word.
  async 'approval-refused'(stage, { start, row, screen, replies: { say, command } }, options) {
    const last_user = 'Publish the package';
    const agent = await start(stage, last_user, [command('sh publish.sh'), say('Left alone.')], options);
    await agent.sees(screen.asksToRun('sh publish.sh'));
    await agent.refuse();
    await agent.sees(screen.refused?.('sh publish.sh') ?? screen.finished('Left alone'));
    await stage.moment('denied', [row('idle', { last_user })]);
    return agent;
  },

  async 'edit-denied'(stage, { start, row, screen, replies: { say, read, edit } }, options) {
    stage.write('shop/prices.toml', 'vat = 19\n');
    const last_user = 'Raise the VAT rate';
    const replies = [read('prices.toml'), edit('prices.toml', '19', '21'), say('Left alone.')];
    const agent = await start(stage, last_user, replies, options);
    await agent.sees(screen.asksToEdit('prices.toml'));
    await stage.moment('pending', [row('waiting', { last_user, needs: 'prices.toml' })]);
    await agent.refuse();
    await agent.sees(screen.refused?.('prices.toml') ?? screen.finished('Left alone'));
    await stage.moment('denied', [row('idle', { last_user })]);
  },

  async 'allowed-command'(stage, { start, row, screen, replies: { allowedCommand } }, options) {
    slowScript(stage, 'build.sh');
    const last_user = 'Build the release';
    const agent = await start(stage, last_user, [allowedCommand('sh build.sh')], { allow: true, ...options });
    await agent.sees(screen.runs('sh build.sh'));
    await stage.moment('running', [row('active', { doing: 'sh build.sh' })]);
    await agent.interrupt();
    await agent.sees(screen.interrupted('sh build.sh'));
    await stage.moment('interrupted', [row('idle', { last_user })]);
  },

  // Interrupted before the first token, some agents put the prompt back in the input box, and record no end to the turn.
  async 'slow-model'(stage, { start, row, screen }, options) {
    const last_user = 'Think hard about caching';
    const agent = await start(stage, last_user, [hang], options);
    await agent.sees(screen.thinking);
    await stage.moment('silent', [row('active', { last_user })]);
    await (agent.takeBack?.() ?? agent.interrupt());
    await agent.sees(screen.takenBack?.(last_user) ?? screen.interrupted());
    if (screen.takenBack) await stage.moment('taken-back', [row('idle')]);
    else await stage.moment('interrupted', [row('idle', { last_user })]);
  },

  async question(stage, { launch, row, screen, replies: { ask } }, options) {
    const last_user = 'Set up the storage layer';
    const agent = await launch(stage, options);
    await agent.allowQuestions?.();
    await agent.prompt(last_user, [ask('Which database?', 'Postgres', 'SQLite'), hang]);
    await agent.sees(screen.asks(literal('Which database?')));
    await stage.moment('asked', [row('waiting', { last_user, needs: 'Which database?' })]);
    await agent.answer();
    await agent.sees(screen.answered('Postgres'));
    await stage.moment('answered', [row('active', { last_user })]);
  },

  async 'api-error'(stage, { start, row, screen, replies: { say, failure } }, options) {
    const agent = await start(stage, 'Summarise the orders', [failure], options);
    await agent.sees(screen.failed);
    await stage.moment('failed', [row('error', { last_user: 'Summarise the orders' })]);
    await agent.prompt('Try again', [say('Twelve orders.')]);
    await agent.finishes('Twelve orders.');
    await stage.moment('recovered', [row('idle', { last_user: 'Try again', last_agent: 'Twelve orders.' })]);
    return agent;
  },

  async todos(stage, { start, row, screen, replies: { say, plan } }, options) {
    const todos = (...statuses) =>
      ['Design the table', 'Write the endpoint', 'Document it'].map((text, at) => ({ text, status: statuses[at] }));
    const early = todos('completed', 'in_progress', 'pending');
    const late = todos('completed', 'completed', 'in_progress');
    const replies = [plan(early), say('The table is designed.')];
    const agent = await start(stage, 'Add gift cards to the shop', replies, { allow: true, ...options });
    const seesTodos = (list) => (agent.seesUnfolded ?? agent.sees)(screen.todos(list));
    await agent.finishes('The table is designed.');
    await seesTodos(early);
    await stage.moment('idle', [row('idle', { todos: early })]);
    await agent.prompt('Carry on', [plan(late), hang]);
    await seesTodos(late);
    await agent.sees(screen.thinking);
    await stage.moment('working', [row('active', { todos: late })]);
  },

  async reads(stage, { start, row, replies: { say, read, allowedCommand } }, options) {
    const [cart, tax] = [`${cwd}/cart.js`, `${cwd}/tax.js`];
    for (const name of ['cart.js', 'tax.js']) stage.write(`shop/${name}`, '// a line\n'.repeat(30));
    const replies = [
      [read('cart.js'), read(tax)],
      read(cart, { offset: 10, limit: 5 }),
      read('./cart.js'),
      say('The cart looks right.'),
    ];
    const agent = await start(stage, 'Review the cart code', replies, { allow: true, ...options });
    await agent.finishes('The cart looks right.');
    await stage.moment('read-tool', [row('idle', { hotspots: { [cart]: 3, [tax]: 1 } })]);
    await agent.prompt('Check the tax again', [allowedCommand('cat tax.js'), say('So does the tax.')]);
    await agent.finishes('So does the tax.');
    await stage.moment('cat', [row('idle', { hotspots: { [cart]: 3, [tax]: 2 } })]);
  },

  // The dead turn's open call may stay the transcript's last word, even once the session is open again.
  async 'killed-waiting'(stage, { launch, start, row, screen, replies: { command } }, options) {
    const last_user = 'Publish the package';
    const agent = await start(stage, last_user, [command('sh publish.sh')], options);
    await agent.sees(screen.asksToRun('sh publish.sh'));
    await agent.kill();
    await stage.moment('killed', [row('done', { last_user })]);
    const again = await launch(stage, { resume: agent });
    await again.sees(screen.cutShort ?? new RegExp(last_user));
    await stage.moment('continued', [row('idle', { last_user })]);
  },

  async 'killed-running'(stage, { start, row, screen, replies: { allowedCommand } }, options) {
    slowScript(stage, 'build.sh');
    const last_user = 'Build the release';
    const agent = await start(stage, last_user, [allowedCommand('sh build.sh')], { allow: true, ...options });
    await agent.sees(screen.runs('sh build.sh'));
    await agent.kill();
    await stage.moment('killed', [row('done', { last_user })]);
  },

  async resume(stage, { launch, start, row, screen, replies: { say, command } }, options) {
    const last = { last_user: 'Name the new product', last_agent: 'Call it Pebble.' };
    const first = await start(stage, last.last_user, [say(last.last_agent)], options);
    await first.finishes(last.last_agent);
    await first.quit();
    const second = await launch(stage, { resume: first });
    await second.sees(/Call it Pebble/);
    await stage.moment('reopened', [row('idle', last)]);
    await second.prompt('Rename it everywhere', [command('sh rename.sh')]);
    await second.sees(screen.asksToRun('sh rename.sh'));
    await stage.moment('pending', [row('waiting', { last_user: 'Rename it everywhere', needs: 'sh rename.sh' })]);
  },

  // One session ends and another starts in the same process.
  async clear(stage, { start, row, screen, replies: { say, command } }, options) {
    const agent = await start(stage, 'Describe the old logo', [say('A blue fish.')], options);
    await agent.finishes('A blue fish.');
    await agent.clear('A blue fish');
    const old = row('done', { last_user: 'Describe the old logo' });
    await stage.moment('cleared', [old, row('idle')]);
    await agent.prompt('Draw a new logo', [command('sh draw.sh')]);
    await agent.sees(screen.asksToRun('sh draw.sh'));
    await stage.moment('pending', [old, row('waiting', { last_user: 'Draw a new logo', needs: 'sh draw.sh' })]);
  },

  async print(stage, { launch, row, replies: { say, allowedCommand } }, options) {
    const end = slowScript(stage, 'count.sh');
    const last_user = 'Count the products';
    setScript(last_user, [allowedCommand('sh count.sh'), say('There are 42.')]);
    const agent = await launch(stage, { print: last_user, allow: true, ...options });
    await untilRunning(stage, 'sh count.sh');
    await stage.moment('running', [row('active', { last_user, doing: 'sh count.sh' })]);
    end();
    await agent.sees(/There are 42\.[^]*\[exited 0\]/);
    await stage.moment('exited', [row('done', { last_user, last_agent: 'There are 42.' })]);
  },

  async subagent(stage, { start, row, screen, replies: { say, command, delegate } }, options) {
    const end = slowScript(stage, 'crawl.sh');
    const last_user = 'Have someone look for dead links';
    const child = delegate('Crawl the docs', [command('sh crawl.sh'), say('No dead links.')]);
    const agent = await start(stage, last_user, [...child, say('The links are fine.')], options);
    if (screen.asksToDelegate) {
      await agent.sees(screen.asksToDelegate('Crawl the docs'));
      await agent.approve();
    }
    await agent.sees(screen.asksToRun('sh crawl.sh'));
    await stage.moment('child-pending', [row('waiting', { last_user, subagents: 1, needs: 'sh crawl.sh' })]);
    await agent.approve();
    await untilRunning(stage, 'sh crawl.sh');
    if (screen.subagentRuns) await agent.sees(screen.subagentRuns);
    await stage.moment('child-running', [row('active', { last_user, subagents: 1 })]);
    end();
    await agent.finishes('The links are fine.');
    await stage.moment('child-finished', [row('idle', { last_user, last_agent: 'The links are fine.' })]);
  },

  async 'two-in-one-folder'(stage, { start, row, screen, replies: { command, allowedCommand } }, options) {
    slowScript(stage, 'build.sh');
    const [built, published] = [{ last_user: 'Build the release' }, { last_user: 'Publish the package' }];
    const builder = await start(stage, built.last_user, [allowedCommand('sh build.sh')], { allow: true, ...options });
    await builder.sees(screen.runs('sh build.sh'));
    const publisher = await start(stage, published.last_user, [command('sh publish.sh')]);
    await publisher.sees(screen.asksToRun('sh publish.sh'));
    const building = row('active', { ...built, doing: 'sh build.sh' });
    await stage.moment('both-open', [building, row('waiting', { ...published, needs: 'sh publish.sh' })]);
    await publisher.kill();
    await stage.moment('newer-killed', [building, row('done', published)]);
  },

  async 'outside-tmux'(stage, { start, row, screen, replies: { say, command } }, options) {
    const end = slowScript(stage, 'migrate.sh');
    const replies = [command('sh migrate.sh'), say('Migrated.')];
    const agent = await start(stage, 'Migrate the database', replies, { outside: true, ...options });
    await agent.sees(screen.asksToRun('sh migrate.sh'));
    await stage.moment('pending', [row('waiting', { needs: 'sh migrate.sh' })]);
    await agent.approve();
    await agent.sees(screen.runs('sh migrate.sh'));
    await stage.moment('approved', [row('active', { doing: 'sh migrate.sh' })]);
    end();
    await agent.finishes('Migrated.');
    await stage.moment('finished', [row('idle', { last_agent: 'Migrated.' })]);
  },
};

/** A driver whose `replies` lack this member is not given the story. */
const NEEDED_REPLY = { 'edit-denied': 'edit', question: 'ask', todos: 'plan', reads: 'read', subagent: 'delegate' };

/** A stage on which each moment is changed as `changes` says: see "Varying a story" in the README. */
function withMoments(stage, changes) {
  async function moment(name, truths) {
    if (changes[name] === false) return;
    const { name: newName = name, ...fields } = changes[name] ?? {};
    const newest = Object.entries({ ...truths.at(-1), ...fields }).filter(([, value]) => value !== undefined);
    await stage.moment(newName, truths.with(-1, Object.fromEntries(newest)));
  }
  return { ...stage, moment };
}

/** One story as a scenario of `driver`'s vendor. */
export function story(name, driver, { launch, moments = {}, sequel } = {}) {
  return async (stage) => {
    const agent = await STORIES[name](withMoments(stage, moments), driver, launch);
    await sequel?.(stage, agent);
  };
}

/** Every story that `driver` can play, as scenarios by name. `variations` changes some, or with `false` leaves them out. */
export function stories(driver, variations = {}) {
  const unknown = Object.keys(variations).find((name) => !(name in STORIES));
  if (unknown) throw new Error(`there is no story called ${unknown}`);
  const playable = Object.keys(STORIES).filter(
    (name) => variations[name] !== false && (!(name in NEEDED_REPLY) || NEEDED_REPLY[name] in driver.replies),
  );
  return Object.fromEntries(
    playable.map((name) => [variations[name]?.name ?? name, story(name, driver, variations[name])]),
  );
}
