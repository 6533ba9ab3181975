import type { TerminalApp } from './app.ts';

/** GNU screen gives a window's text only by writing a file, so that is not read. */
export const screen: TerminalApp = {
  name: 'GNU screen',
  isNamedIn: (env) => env.STY !== undefined,
  async find({ env: { STY: name = '', WINDOW: window = '', SCREENDIR }, lineage, run }) {
    // A session's name starts with its server's pid.
    const shell = lineage.find(({ parentPid }) => parentPid === Number.parseInt(name));
    if (!shell || !/^\d+$/.test(window)) return undefined;
    const program = [...(SCREENDIR ? ['env', `SCREENDIR=${SCREENDIR}`] : []), 'screen'];
    // `%h` is the title that a program sets. With `@`, the answer is not shown to the user too.
    const listing = await run([...program, '-U', '-S', name, '-Q', '@windows', `<<%n>>%h`]);
    if (listing === undefined) return undefined;
    return {
      tty: shell.tty,
      title: listing.split(`<<${window}>>`)[1]?.split(/<<\d+>>/)[0],
      focusCommand: [...program, '-S', name, '-X', 'select', window],
      session: { attachCommand: [...program, '-x', name, '-p', window], variable: 'STY', name },
    };
  },
};
