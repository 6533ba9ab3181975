import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { jsonLines } from '../support/fleet.ts';
import { claude } from '../support/records.ts';
import { createWorld } from './world.ts';

const CONFIG = '.config/fleetwatch/config.toml';
const house = { starts_with: 'house' };
const LIST = [{ id: 'house', model_match: house, models: [{ id: 'h', match: house, prices: { input_mtok: 5 } }] }];

function worldWithUnpricedModel() {
  const world = createWorld();
  const reply = claude.reply('Done', { input_tokens: 1e6, output_tokens: 0 }, { model: 'House-1.5' });
  world.write(claude.path, jsonLines([...claude.prompt('Go'), ...reply]));
  const cost = async () => JSON.parse((await world.run(['--json', '--since', 'all'])).stdout)[0].cost_usd;
  return { ...world, cost };
}

test('an unpriced model is named with the remedy, and a price in the config file reaches cached sessions', async () => {
  const { run, write, cost } = worldWithUnpricedModel();
  expect(await cost()).toBeNull();
  expect((await run(['doctor', '--since', 'all'])).stdout).toMatch(
    /House-1\.5 \(1 session\)[^]*prices update[^]*\[prices\]/,
  );
  expect((await run(['show', '1111'])).stdout).toMatch(/no price for House-1\.5[^]*prices\s+update/);
  write(CONFIG, '[prices."house-1.5"]\ninput = 2\noutput = 8\n');
  expect(await cost()).toBe(2);
  write(CONFIG, '\uFEFF[prices]\r\nHOUSE-1.5 = { input = 3, output = 8 }\r\n');
  expect(await cost()).toBe(3);
  write(CONFIG, '[prices.house]\ninput = "2"\n');
  expect(await run(['--json'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('prices.house.input is invalid'),
  });
});

test('only `prices update` fetches the list, and a bad answer loses nothing', async () => {
  const asked = [];
  const server = createServer(({ url }, response) => {
    asked.push(url);
    response.writeHead(url === '/gone' ? 404 : 200).end(url === '/list' ? JSON.stringify(LIST) : '<html>');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const { run, cost } = worldWithUnpricedModel();
  const update = (path) => run(['prices', 'update', '--url', `http://127.0.0.1:${server.address().port}${path}`]);

  expect(await cost()).toBeNull();
  expect(await update('/list')).toMatchObject({ status: 0, stdout: expect.stringContaining('1 model') });
  expect(await update('/gone')).toMatchObject({ status: 1, stderr: expect.stringContaining('answered 404') });
  expect(await update('/page')).toMatchObject({ status: 1, stderr: expect.stringContaining('not a price list') });
  expect(await cost()).toBe(5);
  expect(asked).toEqual(['/list', '/gone', '/page']);
});
