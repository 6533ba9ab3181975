import { getSystemErrorMap } from 'node:util';
import { adapters } from '../../adapters/index.ts';
import { factsInArgv, onlyRecords, SilenceTimer, startJob, type HeadlessJob } from '../../features/export/job.ts';
import { statusOfSignal } from '../../machine/signals.ts';
import { StepBuilder, summariseRecord, type RecordSummary } from '../../features/export/steps.ts';
import { streamJson } from '../../features/export/stream-json.ts';
import { openWriter, type ExportWriter } from '../../features/export/writer.ts';
import { findSession } from '../../fleet/find.ts';
import { eventsOfStream } from '../../adapters/named-file.ts';
import type { Session } from '../../session/session.ts';
import { nameModel } from '../../session/usage.ts';
import { localSource } from '../../machine/source/local.ts';
import type { Context } from '../context.ts';
import { warnOfDamage } from '../warnings.ts';
import { EXIT } from '../failure.ts';

/** How the job ended, before its record is taken into account. */
interface JobEnding extends Pick<RecordSummary, 'timing' | 'error'> {
  status: number;
  stoppedBy?: StopCause;
  vendor?: string;
}

type StopCause = NodeJS.Signals | 'timeout';

export async function run(context: Context, argv: string[]): Promise<number> {
  const writer = await openWriter(streamJson(), context.flags.redact !== false, context.print);
  const steps = new StepBuilder(factsInArgv(argv));
  const interrupted = context.interrupted();
  const startedAt = context.now();
  const ending = await startJob(argv, context.env).then(
    (job) => supervise(context, job, interrupted, () => relay(context, job, steps, writer)),
    (error: NodeJS.ErrnoException) => failedToStart(context, argv, error),
  );
  const durationMs = context.now() - startedAt;

  await writer.steps(steps.start());
  if (ending.vendor) await nameUnknownModel(context, steps.session, ending.vendor);
  const recorded = summariseRecord(steps.session, steps.lastReply);
  const { status, ...verdict } = exitOf(ending, recorded);
  await writer.end({ ...recorded, ...verdict, durationMs, timing: ending.timing });
  warnOfDamage(context, steps.session);
  return status;
}

function failedToStart(
  context: Context,
  [program]: string[],
  { code, errno = 0, message }: NodeJS.ErrnoException,
): JobEnding {
  const error = `cannot run ${program}: ${getSystemErrorMap().get(errno)?.[1] ?? message}`;
  context.warn(error);
  return { status: code === 'ENOENT' ? 127 : 126, error, timing: { longestSilenceMs: 0 } };
}

/** Ends the job's process group on a timeout, on a signal, or if we ourselves must stop. */
async function supervise(
  context: Context,
  job: HeadlessJob,
  interrupted: Promise<NodeJS.Signals>,
  relaying: () => Promise<Omit<JobEnding, 'status'>>,
): Promise<JobEnding> {
  const { timeout } = context.flags;
  const timedOut = new Promise<StopCause>(
    (resolve) => timeout !== undefined && setTimeout(resolve, timeout, 'timeout').unref(),
  );
  process.once('exit', job.kill);
  const stopping = Promise.race([job.status, timedOut, interrupted]).then(async (cause) => {
    if (typeof cause === 'number') return undefined;
    void context.interrupted().then(job.kill);
    await job.end(cause === 'timeout' ? 'SIGTERM' : cause);
    return cause;
  });
  const [relayed, stoppedBy, status] = await Promise.all([relaying(), stopping, job.status]);
  process.off('exit', job.kill);
  return { ...relayed, stoppedBy, status };
}

async function relay(
  context: Context,
  job: HeadlessJob,
  steps: StepBuilder,
  writer: ExportWriter,
): Promise<Omit<JobEnding, 'status'>> {
  const startedAt = context.now();
  const silenceTimer = new SilenceTimer(context.now);
  const records = onlyRecords(silenceTimer.watch(job.output), (text) => context.stderr.write(text));
  let vendor: string | undefined;
  let firstResponseMs: number | undefined;
  for await (const event of eventsOfStream(records, localSource(context.env), adapters, (name) => (vendor = name))) {
    if (event.kind === 'reply' || event.kind === 'call') firstResponseMs ??= context.now() - startedAt;
    // A harness should learn the session's id at once, not with the first reply.
    await writer.steps([...steps.take(event), ...(steps.session.meta.id ? steps.start() : [])]);
  }
  if (!vendor) context.warn("the job printed no agent's JSON events");
  return { vendor, timing: { firstResponseMs, longestSilenceMs: silenceTimer.longest } };
}

/** Tokens of an unnamed model have no price, but the job's transcript names it. */
async function nameUnknownModel(context: Context, { meta, usage }: Session, vendor: string): Promise<void> {
  const { '': unnamed, ...named } = usage.byModel;
  if (!unnamed || !meta.id || Object.keys(named).length > 0) return;
  const only = { since: 0, vendors: [vendor], local: true, hosts: [], demo: false };
  const { fleet, matches } = await findSession(await context.fleetOptions(only), meta.id);
  fleet.close();
  const model = matches[0]?.session.meta.model;
  if (model) nameModel(usage, model);
}

function exitOf(
  { status, stoppedBy, error }: JobEnding,
  recorded: RecordSummary,
): Pick<RecordSummary, 'exitReason' | 'error'> & { status: number } {
  if (stoppedBy === 'timeout')
    return { status: EXIT.timedOut, exitReason: 'timeout', error: 'the job ran out of time' };
  if (stoppedBy) {
    const signalled = statusOfSignal(stoppedBy);
    return { status: signalled, exitReason: `exit_code_${signalled}`, error: `the job was ended by ${stoppedBy}` };
  }
  if (recorded.exitReason === 'error_api') return { status: status || EXIT.failed };
  if (status === 0) return { status, exitReason: 'success' };
  return { status, exitReason: `exit_code_${status}`, error: error ?? `the job exited with status ${status}` };
}
