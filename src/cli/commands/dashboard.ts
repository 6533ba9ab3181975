import { setTimeout as sleep } from 'node:timers/promises';
import type { DashboardExit, JobControl } from '../../../components/use-controls.ts';
import { openAway } from '../../features/away/index.ts';
import { backgroundSearch } from '../../features/history/search/background.ts';
import { statusOfSignal } from '../../machine/signals.ts';
import { Reviews } from '../../features/review/reviews.ts';
import { watchFleet } from '../../fleet/open.ts';
import { wantsColour } from '../../view/paint.ts';
import { stateFile, VISITS_FILE } from '../seen.ts';
import { openServices } from '../services.ts';
import { answersFor } from '../answers.ts';
import type { Context } from '../context.ts';
import { EXIT } from '../failure.ts';
import { withoutOptimiser } from '../optimiser.ts';

const MAX_LAST_ANSWER_MS = 5000;

export async function dashboard(context: Context): Promise<number> {
  const { stdin, env, settings } = context;
  if (!stdin.isTTY || env.TERM === 'dumb') return (await import('./once.ts')).once(context);
  // After a hang-up, even leaving raw mode fails.
  stdin.on('error', () => {});

  for (let { demo } = settings; ; demo = !demo) {
    const ending = await withoutOptimiser(() => watch({ ...context, settings: { ...settings, demo } }));
    if (ending === 'quit') return EXIT.ok;
    if (ending !== 'toggle-demo') return statusOfSignal(ending);
  }
}

async function watch(context: Context): Promise<DashboardExit | NodeJS.Signals> {
  const { settings, flags, now } = context;
  const options = await context.fleetOptions({ demo: settings.demo, findsContainersLater: true });
  const fleet = watchFleet({ ...options, showsFirstLook: true });
  // Ink is asked for now and awaited late, so that it loads while the fleet connects, and not behind its reading.
  const ink = import('../../../components/mount.tsx');
  const fleetServices = await openServices(context, options, fleet);
  const [visitsFile, rebootsFile] = [stateFile(context, VISITS_FILE), stateFile(context, 'reboots.json')];
  const away = openAway({ fleet, hosts: options.hosts, now, visitsFile, rebootsFile });
  const search = backgroundSearch(fleet, () => context.fleetOptions({ demo: settings.demo, since: Infinity }));
  const answers = settings.readOnly ? undefined : answersFor(context, options, fleet);
  try {
    const { mount } = await ink;
    const services = {
      ...fleetServices,
      fleet,
      away,
      search,
      answers,
      now,
      since: options.since,
      demo: settings.demo,
      homeVariables: options.adapters.map(({ homeVariable }) => homeVariable),
      colour: wantsColour(context),
      mouse: settings.mouse,
      reviews: settings.demo
        ? undefined
        : new Reviews({ ...settings.review, hosts: options.hosts, terminal: fleetServices.panes.userTerminal }, fleet),
      popup: flags.popup ?? false,
    };
    // Ink goes raw only after its first frame, and a key pressed in between would be echoed over it.
    context.stdin.setRawMode(true);
    const app = mount(services, job, context);
    // Ahead of Ink's own handler, so that a crash's message is not left on the alternate screen.
    process.once('exit', app.unmount);
    const ending = await Promise.race([
      app.waitUntilExit() as Promise<DashboardExit | undefined>,
      context.interrupted(),
    ]);
    process.off('exit', app.unmount);
    app.unmount();
    // `y` and then `q` is the usual way through a popup, and the answer must not be cut off.
    await Promise.race([answers?.settled(), sleep(MAX_LAST_ANSWER_MS, undefined, { ref: false })]);
    return ending ?? 'quit';
  } finally {
    search.setWords([]);
    away.close();
    fleetServices.close();
    fleet.close();
  }
}

const job: JobControl = {
  stop() {
    const listeners = process.listeners('SIGTSTP');
    process.removeAllListeners('SIGTSTP');
    // The whole group, as the terminal would do it: the shell waits for a wrapper such as npx too.
    process.kill(0, 'SIGTSTP');
    for (const listener of listeners) process.on('SIGTSTP', listener);
    // A stopped job is not told of a resize.
    process.kill(process.pid, 'SIGWINCH');
  },
  onStopSignal(listener) {
    process.on('SIGTSTP', listener);
    return () => process.off('SIGTSTP', listener);
  },
};
