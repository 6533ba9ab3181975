import type { HostState, Outage } from '../session/state.ts';
import type { Clock } from './clock.ts';
import { isShort } from './frame.ts';
import { cut, firstFitting, span, type Line, type Size } from './line.ts';
import type { Passage } from './wrap.ts';

const MAX_LINES = 3;

export function outageLines(hosts: readonly HostState[], clock: Clock, size: Size): Line[] {
  const down = hosts.flatMap(({ name, outage }) => (outage ? [{ name, ...outage }] : []));
  const warning = (...choices: string[]): Line =>
    cut(
      firstFitting(
        choices.map((text) => [span(` ! ${text}`, 'bad')]),
        size.columns,
      ),
      size.columns,
    );
  if (down.length > (isShort(size) ? 1 : MAX_LINES)) {
    return [warning(`${down.length} hosts are down: ${down.map(({ name }) => name).join(', ')}. r tries now.`)];
  }
  return down.map(({ name, since, message, nextTryAt }) => {
    const next = nextTryAt === undefined ? 'r tries again' : `Next try in ${clock.countdown(nextTryAt)}; r tries now`;
    return warning(
      `${name} has not answered since ${clock.moment(since)} (${message}). ${next}.`,
      `${name}: ${message}. ${next}.`,
      `${name}: ${message}`,
    );
  });
}

export function outagePassages({ name, transport }: HostState, { message, detail }: Outage): Passage[] {
  const { program = 'ssh', checkCommand = `ssh ${name} true` } = transport ?? {};
  return [
    detail ? { label: `${program} said`, text: detail } : { label: 'Cause', text: message },
    { label: 'Check with', text: checkCommand },
    { label: 'Meanwhile', text: 'The agents there may still be running. These rows are left out of the live counts.' },
  ];
}
