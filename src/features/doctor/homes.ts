import { posix } from 'node:path';
import type { Adapter } from '../../adapters/adapter.ts';
import { argumentsTo } from '../../adapters/liveness/agents.ts';
import type { HomeState } from '../../session/state.ts';
import { counted } from '../../text/counts.ts';
import type { Finding } from './report.ts';
import type { ReachedHost } from './host.ts';

/** Where an agent's transcripts were looked for, and the homes of its running copies that were not. */
export async function homeFindings(adapter: Adapter, host: ReachedHost): Promise<Finding[]> {
  const homes = host.state.homes.filter(({ vendor }) => vendor === adapter.vendor);
  const [{ source }, paths] = [host.spec, homes.map(({ folder }) => folder)];
  // A database is a file, and its store warns if it cannot be read.
  const [listings, files] = await Promise.all([source.list(paths), source.stat(paths)]);
  const looked = homes.map((home, index) =>
    describeHome(adapter, home, (listings[index] ?? files[index]) !== undefined),
  );
  const elsewhere = (await homesInUse(adapter, host)).filter((path) => !homes.some(({ home }) => home === path));
  const missed = elsewhere.map((path) => ({
    topic: 'not watched',
    text: `${path}, though a running ${adapter.vendor} uses it`,
    advice: `Give fleetwatch the same ${adapter.homeVariable}, or add it to extra_homes under [agents.${adapter.vendor}] in the config file.`,
  }));
  const advice = 'Its rows may be wrong or missing. If fleetwatch itself failed, please report it with the log.';
  const warnings = homes.flatMap(({ warning }) => (warning ? [{ topic: 'warning', text: warning, advice }] : []));
  return [...looked, ...warnings, ...missed];
}

function describeHome(
  { homeVariable }: Adapter,
  { folder, exists, transcripts, older }: HomeState,
  readable: boolean,
): Finding {
  const topic = 'looked in';
  if (!exists) return { topic, text: `${folder}: no such folder (${homeVariable} moves it)` };
  if (!readable) return { topic, text: `${folder}: cannot be read`, advice: 'Check its owner and permissions.' };
  const text = `${folder}: ${counted(transcripts, 'transcript')}`;
  if (older === 0) return { topic, text };
  if (older < transcripts) return { topic, text: `${text}, ${older} too old to show` };
  return { topic, text: `${text}, none recent enough to show`, advice: 'To see them: fleetwatch --since all' };
}

async function homesInUse(adapter: Adapter, { inspector, machine }: ReachedHost): Promise<string[]> {
  const running =
    (await inspector.processes())?.filter(({ argv }) => argumentsTo({ command: adapter.vendor }, argv)) ?? [];
  const details = [...(await inspector.details(running)).values()];
  return [
    ...new Set(
      details.map(({ cwd = '/', env }) => posix.resolve(cwd, adapter.home({ home: env.HOME ?? machine.home, env }))),
    ),
  ];
}
