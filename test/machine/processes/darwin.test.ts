// The output here is written in the shape that the manuals of ps(1) and lsof(8) give. It was not recorded on a Mac.
import { expect, test } from 'vitest';
import { probeOn } from './support.ts';

const LISTING = `\
  398     1   398 Ss   ??       Thu Dec  3 18:00:02 2026     /Applications/Visual Studio Code.app/Contents/MacOS/Electron
  412   398   412 S+   ttys003  Fri Dec  4 09:05:31 2026     node /opt/homebrew/bin/agent --resume
  413   412   412 Z+   ttys003  Fri Dec  4 09:05:40 2026     <defunct>
`;
const ANSWERS = [
  [/ -E /, '  412 node /opt/homebrew/bin/agent --resume HOME=/Users/zoë AGENT_HOME=/Users/zoë/My Agents TERM=xterm\n'],
  [/lsof .*-d cwd/, 'p412\nfcwd\ni90\nn/Users/zoë/my shop\n'],
  [
    /lsof .*-p 412/,
    'p412\nfcwd\ni90\nn/Users/zoë\nftxt\ni7\nn/usr/lib/dyld\nf3\ni91\nn/Users/zoë/events.jsonl\nf4\nn->0xa1\n',
  ],
  [/lsof .*-u 501 --/, 'p412\nf9\ni77\nn/private/tmp/a.lock\n'],
];

async function mac() {
  const scene = await probeOn({}, { platform: 'darwin', uid: 501 });
  const machine = { listing: LISTING, psPid: 5000 };
  scene.source.answer = (command) => {
    const line = command.slice(command.findIndex((word) => /(ps|lsof)$/.test(word))).join(' ');
    const itself = ` ${machine.psPid++}  4000  4000 R    ??       Fri Dec  4 10:00:00 2026     ${line}\n`;
    if (line.includes('lstart')) return { status: 0, stdout: machine.listing + itself };
    return { status: 1, stdout: ANSWERS.find(([pattern]) => pattern.test(line))?.[1] ?? '' };
  };
  const agent = (await scene.inspector.processes()).find(({ pid }) => pid === 412);
  return { ...scene, machine, agent };
}

test('processes come from ps, without zombies', async () => {
  const { agent, pids } = await mac();
  expect(await pids()).toEqual([398, 412, 5000]);
  expect(agent).toEqual({
    pid: 412,
    parentPid: 398,
    argv: ['node', '/opt/homebrew/bin/agent', '--resume'],
    startedAt: Date.UTC(2026, 11, 4, 9, 5, 31),
    tty: '/dev/ttys003',
  });
});

test('ps itself is no change, and a death is', async () => {
  const { inspector, machine } = await mac();
  expect(await inspector.refresh('processes')).toBe(false);
  machine.listing = LISTING.replace('S+', 'Z+');
  expect(await inspector.refresh('processes')).toBe(true);
});

test('a command of several lines gets its line breaks and tabs back', async () => {
  const { inspector, machine } = await mac();
  machine.listing = LISTING.replace('--resume', String.raw`make\012\011test\n`);
  await inspector.refresh('processes');
  expect((await inspector.processes()).find(({ pid }) => pid === 412).argv.at(-1)).toBe('make\n\ttest\\n');
});

test('a folder and a variable may hold spaces', async () => {
  const { inspector, agent } = await mac();
  expect((await inspector.details([agent])).get(412)).toEqual({
    cwd: '/Users/zoë/my shop',
    env: { HOME: '/Users/zoë', AGENT_HOME: '/Users/zoë/My Agents', TERM: 'xterm' },
  });
});

test('open files are those behind descriptors', async () => {
  const { inspector, agent } = await mac();
  expect(await inspector.openFiles([agent])).toEqual(new Map([[412, ['/Users/zoë/events.jsonl']]]));
});

test('a lock is held by whoever has it open, under any path', async () => {
  const { inspector } = await mac();
  const files = [
    { path: '/tmp/a.lock', inode: '77' },
    { path: '/tmp/b.lock', inode: '78' },
  ];
  expect(await inspector.lockHolders(files)).toEqual(new Map([['/tmp/a.lock', 412]]));
});

test('without ps and lsof, processes and locks are hidden', async () => {
  const { inspector } = await probeOn({}, { platform: 'darwin' });
  expect(await inspector.processes()).toBeUndefined();
  expect(await inspector.lockHolders([{ path: '/tmp/a.lock', inode: '77' }])).toBeUndefined();
});
