import type { Adapter, HookSettings } from '../../adapters/adapter.ts';
import { hookStore } from '../../adapters/shared/hook-store.ts';
import { hooksFolderOn, type HostSpec } from '../../fleet/options.ts';
import type { Machine } from '../../machine/source/source.ts';
import type { HostState } from '../../session/state.ts';
import { hookCommand } from './command.ts';
import { whyNotEditable, installedCommands } from './settings.ts';

interface CheckedHost {
  spec: HostSpec;
  state: HostState;
  machine: Machine;
}

interface HookFinding {
  topic: string;
  text: string;
  advice?: string;
}

const topic = 'hooks';

/** What `doctor` says of the hooks. They are read through the `Source`, so that a remote host's hooks are checked too. */
export async function hookFindings({ vendor, hooks }: Adapter, host: CheckedHost): Promise<HookFinding[]> {
  if (!hooks) return [];
  const store = hookStore(hooksFolderOn(host.spec, host.machine), vendor);
  const homes = host.state.homes.filter((home) => home.vendor === vendor && home.exists);
  return Promise.all(homes.map(({ home }) => check(`${home}/${hooks.file}`, store, vendor, hooks, host)));
}

async function check(
  file: string,
  store: string,
  vendor: string,
  { events, script, notice, purpose, onlyByName }: HookSettings,
  { spec, machine }: CheckedHost,
): Promise<HookFinding> {
  const [[bytes], [entries = []]] = await Promise.all([
    spec.source.read([{ path: file, offset: 0, length: machine.readSize }]),
    spec.source.walk([store]),
  ]);
  const text = bytes instanceof Error ? '' : new TextDecoder().decode(bytes);
  const operand = onlyByName ? ` ${vendor}` : '';
  // The parser's own message would quote the file.
  if (whyNotEditable(text, events))
    return { topic, text: `${file} is not valid`, advice: `fleetwatch hooks status${operand} says why.` };

  const installed = installedCommands(text);
  if (installed.size === 0) return { topic, text: `not installed; they are optional, and ${purpose}` };
  if (events.some((event) => installed.get(event)?.join('\n') !== hookCommand(store, script)))
    return {
      topic,
      text: `out of date in ${file}`,
      advice: `On that machine, run: fleetwatch hooks install${operand}`,
    };
  if (script) return { topic, text: `installed in ${file}` };
  if (entries.length === 0) return { topic, text: `installed in ${file}, but none has run lately`, advice: notice };
  return { topic, text: `installed in ${file}, and running` };
}
