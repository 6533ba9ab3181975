import type { HostSpec } from '../../fleet/options.ts';
import { createInspector } from '../../machine/processes/index.ts';
import { locateInApp, outputOf } from '../../machine/terminals/apps/index.ts';
import type { FocusRequest } from '../../machine/terminals/terminal.ts';
import { showCommand } from '../../machine/terminals/tmux/focus.ts';
import { quoteArgv } from '../../shell/quote.ts';

/** Goes to an agent that runs outside tmux. Resolves to why it could not, or else to nothing. */
export async function goOutsideTmux(pid: number, host: HostSpec, request: FocusRequest): Promise<string | undefined> {
  const { source, transport } = host;
  const inspector = createInspector(source, await source.connect(), []);
  const processes = (await inspector.processes()) ?? [];
  const agent = processes.find((process) => process.pid === pid);
  const details = agent && (await inspector.details([agent])).get(pid);
  if (!agent || !details) return `It runs outside tmux, as process ${pid}.`;

  const { app, pane, remedy } = await locateInApp(agent, details, processes, source);
  const place = [app ? `in ${app}` : 'outside tmux', agent.tty && `on ${agent.tty}`, `as process ${pid}`];
  const where = `It runs ${place.filter(Boolean).join(', ')}.`;
  if (!pane) return `${where} To go there: ${remedy ?? 'start it inside tmux'}.`;
  if (transport && !pane.session) return `${where} That window is on ${host.name}'s own screen.`;
  const isSelected = (await outputOf(source, pane.focusCommand)) !== undefined;
  const { session } = pane;
  const isInView = !session || (!transport && request.userTerminal.env[session.variable] === session.name);
  const hasArrived = isInView
    ? isSelected
    : await showCommand(quoteArgv(['exec', ...session.attachCommand], 'any'), request);
  return hasArrived ? undefined : `${where} ${app} could not go there.`;
}
