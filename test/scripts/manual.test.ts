// Holds the manual to the product where a test can: its links, its lists, and the recipe that sends text to a phone.
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { lexer, walkTokens } from 'marked';
import { expect, onTestFinished, test } from 'vitest';
import { commands } from '../../src/cli/commands.ts';
import { rowSchema } from '../../src/session/row-schema.ts';
import { createWorld, eventually, hostile } from '../cli/world.ts';
import { lacks } from '../support/sshd.mjs';

const read = (path: string) => readFileSync(path, 'utf8');
const pages = [
  'README.md',
  'CONTRIBUTING.md',
  'components/README.md',
  'src/adapters/README.md',
  'test/live/README.md',
  ...readdirSync('docs').map((name) => `docs/${name}`),
].filter((path) => path.endsWith('.md'));

function outlineOf(page: string) {
  const [links, anchors]: string[][] = [[], []];
  void walkTokens(lexer(read(page)), (token) => {
    if (token.type === 'link' || token.type === 'image') links.push(token.href);
    // As GitHub names a heading's anchor.
    if (token.type === 'heading')
      anchors.push(
        token.text
          .toLowerCase()
          .replace(/[^\w -]/g, '')
          .replaceAll(' ', '-'),
      );
  });
  return { links, anchors };
}

test.each(pages)('each link in %s leads to a file, and to a heading in it', (page) => {
  const isBroken = (link: string) => {
    const [path, anchor] = link.split('#');
    const file = path ? join(dirname(page), path) : page;
    return !existsSync(file) || (anchor !== undefined && !outlineOf(file).anchors.includes(anchor));
  };
  expect(outlineOf(page).links.filter((link) => !link.startsWith('https:') && isBroken(link))).toEqual([]);
});

test('the README links to every page', () => {
  const linked = outlineOf('README.md').links;
  expect(pages.filter((page) => page.startsWith('docs/') && !linked.includes(page))).toEqual([]);
});

test('every command and every field of a row is in its table', () => {
  const missing = (names: string[], page: string, before: string) =>
    names.filter((name) => !new RegExp(`^\\|[^|]*\`${before}${name}\\b`, 'm').test(read(page).replaceAll('\\|', '')));
  expect(missing(Object.keys(commands), 'docs/commands.md', 'fleetwatch ')).toEqual([]);
  expect(missing(Object.keys(rowSchema.shape), 'docs/json.md', '')).toEqual([]);
});

test.skipIf(lacks('curl'))(
  'the recipe for a phone sends what an agent said as text, and only in the body',
  async () => {
    const received: { url?: string; body: string }[] = [];
    const server = createServer((request, response) => {
      void text(request).then((body) => {
        received.push({ url: request.url, body });
        response.end();
      });
    }).listen(0, '127.0.0.1');
    onTestFinished(() => void server.close());
    await once(server, 'listening');
    const [, recipe] = /^fleetwatch --notify-command '([^']*https:\/\/ntfy\.sh[^']*)'$/m.exec(
      read('docs/commands.md'),
    )!;
    const command = recipe.replace('https://ntfy.sh', `http://127.0.0.1:${(server.address() as AddressInfo).port}`);

    const world = createWorld();
    const agent = world.agent('shop');
    const watcher = world.start(['--json', '--follow', '--notify-command', command]);
    await eventually(watcher.lines).not.toEqual([]);
    const upload = `@${world.write('secret', 'the secret')}`;
    agent.finish(upload);
    await eventually(() => received).toEqual([{ url: '/YOUR-TOPIC', body: `claude in shop finished\n${upload}` }]);

    agent.prompt('again').ask(`%s \\n ${hostile('ran')}`);
    await eventually(() => received.length).toBe(2);
    expect(received[1].body).toContain(
      'claude in shop needs you\nrun %s \\n #{pane_id} #(touch ran) #[bg=red] $(touch ran)',
    );
    expect(existsSync(join(world.home, 'ran'))).toBe(false);
  },
);
