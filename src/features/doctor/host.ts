import type { HostSpec } from '../../fleet/options.ts';
import type { HostState } from '../../session/state.ts';
import type { Inspector } from '../../machine/processes/inspector.ts';
import type { Machine, OutageCause } from '../../machine/source/source.ts';
import { counted } from '../../text/counts.ts';
import type { Finding } from './report.ts';

/** A host that is up. */
export interface ReachedHost {
  state: HostState;
  spec: HostSpec;
  machine: Machine;
  inspector: Inspector;
}

const NOTABLE_OFFSET_MS = 5000;

const REMEDIES: Record<OutageCause, string> = {
  timeout: 'Check that the machine is on and can be reached',
  'unknown-name': 'Check the name, and your ~/.ssh/config',
  refused: 'Check that sshd runs there, on the port that you expect',
  'key-refused': 'Load a key that it accepts with ssh-add, since fleetwatch never asks for a password',
  'host-key': 'Verify its host key, and accept it with ssh itself',
  'no-shell': 'The account needs a POSIX sh and the usual tools',
  'no-program': 'Install it, or put it on the PATH',
  'not-allowed': 'Give your user the right to run commands there',
  stopped: 'Start it',
  lost: 'The connection dropped, so try again',
};

const REMEDIES_WITHOUT_SSH: Partial<Record<OutageCause, string>> = {
  'unknown-name': 'Check the name',
  refused: 'Start it, or check which one your context names',
};

export function outageFinding(
  { name, transport }: HostState,
  outage: { reason: OutageCause; message: string; detail: string },
): Finding {
  const { reason, message, detail } = outage;
  return {
    topic: 'link',
    text: detail ? `${message} (${detail})` : message,
    advice: `${(transport && transport.program !== 'ssh' && REMEDIES_WITHOUT_SSH[reason]) || REMEDIES[reason]}. This must work with no prompt: ${transport?.checkCommand ?? `ssh ${name} true`}`,
  };
}

export async function hostFindings(host: ReachedHost): Promise<Finding[]> {
  return [
    system(host.machine),
    changes(host.state),
    ...(await Promise.all([processes(host), locks(host), tmux(host)])).flat(),
  ];
}

function system({ platform, clockOffset }: Machine): Finding {
  const clock = `, its clock ${Math.round(Math.abs(clockOffset) / 1000)} s ${clockOffset > 0 ? 'ahead' : 'behind'} (allowed for)`;
  return { topic: 'system', text: platform + (Math.abs(clockOffset) > NOTABLE_OFFSET_MS ? clock : '') };
}

function changes({ transport, pollingBecause }: HostState): Finding {
  if (!pollingBecause)
    return {
      topic: 'changes',
      text: transport ? `polled over ${transport.program.replace(/^ssh$/, 'SSH')}` : 'notified at once',
    };
  return {
    topic: 'changes',
    text: `polled, because ${pollingBecause}`,
    advice: 'Changes show a little late. Raise that limit with sysctl, or keep the agent’s home on a local disk.',
  };
}

async function processes({ inspector }: ReachedHost): Promise<Finding> {
  const found = await inspector.processes();
  if (found) return { topic: 'processes', text: `${found.length} of yours can be seen` };
  return {
    topic: 'processes',
    text: 'none can be seen, so states rest on transcripts and the clock',
    advice: 'Run fleetwatch where the agents run, with /proc mounted (on macOS, with ps), or reach them with --host.',
  };
}

async function locks({ inspector }: ReachedHost): Promise<Finding> {
  const question = { suspects: (await inspector.processes())?.slice(-1) ?? [], sign: '' };
  if (await inspector.lockHolders([{ path: '/dev/null', inode: '', size: 0, modifiedAt: 0 }], question))
    return { topic: 'locks', text: 'can be seen' };
  return {
    topic: 'locks',
    text: 'hidden, so an open session may be taken for a closed one',
    advice: 'Let fleetwatch read /proc/locks (on macOS, run lsof), or try: fleetwatch hooks install',
  };
}

async function tmux({ spec, inspector }: ReachedHost): Promise<Finding> {
  const [[version], panes] = await Promise.all([spec.source.run([['tmux', '-V']]), inspector.panes()]);
  const servers = new Set(panes.map(({ socket }) => socket)).size;
  const silent = inspector.silentServers();
  if (silent.length > 0)
    return {
      topic: 'tmux',
      text: `no answer on ${silent.join(' or ')}, so the sessions there have no pane`,
      advice: 'That server is stopped or very busy. If ps shows it in state T, kill -CONT with its pid resumes it.',
    };
  if (version?.status === 0)
    return {
      topic: 'tmux',
      text: `${version.stdout.replace('tmux ', '').trim()}, ${counted(panes.length, 'pane')} on ${counted(servers, 'server')}`,
    };
  return {
    topic: 'tmux',
    text: 'not on the PATH, so no pane can be read or gone to',
    advice:
      'Agents run in tmux give surer states. Over SSH, it must be on the PATH of a shell that is not interactive.',
  };
}
