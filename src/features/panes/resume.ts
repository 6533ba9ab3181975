import { dirname } from 'node:path/posix';
import type { Adapter } from '../../adapters/adapter.ts';
import type { Transport } from '../../machine/transports/transport.ts';
import type { SessionState } from '../../session/state.ts';
import { quoteArgv } from '../../shell/quote.ts';
import { clean } from '../../text/clean.ts';

/** What to paste into a shell on this machine to reopen a session; `undefined` if there is no safe command. */
export function resumeCommand(
  state: SessionState,
  adapter: Adapter,
  userHome: string,
  transport: Transport | undefined,
): string | undefined {
  const argv = resumeArgv(state, adapter, userHome);
  if (!argv) return undefined;
  const { cwd } = state.session.meta;
  const enter = cwd === undefined ? '' : `${quoteArgv(['cd', cwd.replace(/^-/, './-')], 'any')} && `;
  const command = `${enter}${argv.map(quoteWord).join(' ')}`;
  const onOneLine = clean(command).replace(/[\t\n]/g, ' ');
  return transport ? quoteArgv(transport.interactive(onOneLine), 'any') : onOneLine;
}

export function resumeArgv({ id, home }: SessionState, adapter: Adapter, userHome: string): string[] | undefined {
  // The id comes from a file, and the agent would take one that starts so for a flag.
  const words = id.startsWith('-') ? undefined : adapter.resume?.(id);
  return words && [...homeSetting(adapter, home, userHome), ...words];
}

/** Only the value of a `NAME=value` is quoted, as a person would type it. */
function quoteWord(word: string): string {
  const [name = ''] = /^[A-Z_]+=/.exec(word) ?? [];
  return name + quoteArgv([word.slice(name.length)], 'any');
}

/** A session in a second account is found only with that account's home. */
export function homeSetting(adapter: Adapter, home: string, userHome: string): string[] {
  const homeWith = (value?: string): string => adapter.home({ home: userHome, env: { [adapter.homeVariable]: value } });
  if (homeWith(undefined) === home) return [];
  // Some agents' variable names the folder above their home.
  const value = [home, dirname(home)].find((candidate) => homeWith(candidate) === home);
  return value === undefined ? [] : ['env', `${adapter.homeVariable}=${value}`];
}
