// The only code that writes to a pane. It pastes a buffer and never sends keys: copy mode would take keys for itself,
// and synchronize-panes would copy them to the window's other panes.
import { type PaneInput, type InputPaneView, Refusal } from '../../adapters/answering.ts';
import { createInspector } from '../../machine/processes/index.ts';
import { type TmuxCommand, TmuxServer } from '../../machine/terminals/tmux/server.ts';
import type { SessionState } from '../../session/state.ts';
import type { Channel } from './access.ts';

/** Says which program has the pane, and whether tmux would drop what is pasted. */
const READER = '#{pane_tty} #{pane_input_off} #{pane_current_command}';
const CURSOR = '#{cursor_x} #{cursor_y}';
/** A dead or suspended agent can leave its screen behind, with a shell reading the pane. */
const UNLESS_STOPPED = `kill -0 "$1" || exit 4
case $(sed 's/.*) //' "/proc/$1/stat" || ps -o stat= -p "$1") in [TtZ]*) exit 4 ;; esac
shift; exec "$@"`;
const STOPPED = 4;

export async function paneInput({ host, machine }: Channel, { presence }: SessionState): Promise<PaneInput> {
  const { pane, pid } = presence;
  if (!pane || pid === undefined) throw new Refusal('it is not in a tmux pane');
  const { source } = host;
  const tmux = new TmuxServer(source, pane.socket);
  const show = (format: string): TmuxCommand => ['display-message', '-p', '-t', pane.id, format];
  const reader = (await tmux.run(show(READER))).stdout.trimEnd();
  const [tty, isInputOff] = reader.split(' ');
  const agent = (await createInspector(source, machine, []).processes())?.find((process) => process.pid === pid);
  if (!agent) throw new Refusal('its agent has exited');
  if (agent.tty !== tty) throw new Refusal('another program stands between its pane and the agent');
  if (isInputOff !== '0') throw new Refusal("its pane's input is turned off");

  return {
    async look(): Promise<InputPaneView> {
      const { stdout } = await tmux.run(show(CURSOR), ['capture-pane', '-p', '-e', '-t', pane.id]);
      const [cursor = '', ...rows] = stdout.split('\n');
      const [x = -1, y = -1] = cursor.split(' ').map(Number);
      return { rows, cursor: { x, y } };
    },
    async write(bytes, view) {
      const buffer = `fleetwatch-${Math.random().toString(36).slice(2)}`;
      const isUnchanged = view
        ? equals(`${READER} ${CURSOR}`, `${reader} ${view.cursor.x} ${view.cursor.y}`)
        : equals(READER, reader);
      // tmux checks and pastes in one step, with no other client's input in between.
      const paste = `paste-buffer -r -d -b ${buffer} -t ${pane.id} ; display-message -p pasted`;
      const discard = `delete-buffer -b ${buffer} ; display-message -p changed`;
      const command = tmux.argv(
        ['load-buffer', '-b', buffer, '-'],
        ['if-shell', '-F', '-t', pane.id, isUnchanged, paste, discard],
      );
      const [result] = await source.run([['sh', '-c', UNLESS_STOPPED, 'sh', String(pid), ...command]], bytes);
      const said = result?.stdout.trim();
      if (said === 'pasted' || said === 'changed' || result?.status === STOPPED) return said === 'pasted';
      throw new Error('tmux did not answer');
    },
  };
}

function equals(format: string, text: string): string {
  return `#{==:${format},${text.replace(/[#,}]/g, '#$&')}}`;
}
