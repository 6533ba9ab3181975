import { createReadStream, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { markdown } from '../../features/export/markdown.ts';
import { StepBuilder, summariseRecord } from '../../features/export/steps.ts';
import { streamJson } from '../../features/export/stream-json.ts';
import { openWriter } from '../../features/export/writer.ts';
import { findSession } from '../../fleet/find.ts';
import { eventsOfStream, openNamedFile } from '../../adapters/named-file.ts';
import type { FleetOptions } from '../../fleet/options.ts';
import type { Meta, SessionEvent } from '../../session/events.ts';
import { localSource } from '../../machine/source/local.ts';
import { allEvents } from '../../session/transcript/events.ts';
import { Unreadable } from '../../store/store.ts';
import type { Context } from '../context.ts';
import { EXIT, Failure } from '../failure.ts';
import { warnOfDamage } from '../warnings.ts';
import { onlySession } from '../only-session.ts';

export async function exportSession(context: Context, [operand = '']: string[]): Promise<number> {
  const options = await context.fleetOptions();
  const found = operand === '-' ? undefined : statSync(operand, { throwIfNoEntry: false });
  const looksLikePath = /\/|\.(jsonl?|zst)$/i.test(operand);
  try {
    if (operand === '-') {
      if (context.stdin.isTTY) throw new Failure('nothing is piped to stdin', EXIT.usage);
      await exportStream(context, options, context.stdin, 'stdin');
    } else if (found?.isFile()) await exportFile(context, options, operand);
    else if (found && !found.isDirectory()) await exportStream(context, options, createReadStream(operand), operand);
    else if (looksLikePath) throw new Failure(`${operand}: ${found ? 'is a folder' : 'no such file'}`, EXIT.usage);
    else await exportById(context, options, operand);
  } catch (error) {
    throw error instanceof Unreadable ? new Failure(`${operand}: ${error.message}`) : error;
  }
  return EXIT.ok;
}

async function exportById(context: Context, options: FleetOptions, id: string): Promise<void> {
  const { fleet } = await findSession(options, id);
  try {
    const state = onlySession(context, fleet.state(), id);
    await write(context, fleet.events(state), { ...state.session.meta, id: state.id });
  } finally {
    fleet.close();
  }
}

async function exportFile(context: Context, { adapters }: FleetOptions, path: string): Promise<void> {
  const source = localSource(context.env);
  const [file] = await source.stat([resolve(path)]);
  const named = file && (await openNamedFile(source, file, adapters));
  if (!named) throw notATranscript(path);
  await write(context, allEvents(named.context, named.transcript), {
    id: named.transcript.id,
    parent: named.transcript.parent,
  });
}

async function exportStream(
  context: Context,
  { adapters }: FleetOptions,
  chunks: AsyncIterable<Buffer>,
  name: string,
): Promise<void> {
  async function* events(): AsyncGenerator<SessionEvent> {
    let isKnown = false;
    yield* eventsOfStream(chunks, localSource(context.env), adapters, () => (isKnown = true));
    if (!isKnown) throw notATranscript(name);
  }
  await write(context, events(), {});
}

const notATranscript = (name: string): Failure =>
  new Failure(`${name}: not a transcript of any known agent`, EXIT.usage);

async function write(context: Context, events: AsyncIterable<SessionEvent>, known: Meta): Promise<void> {
  const { format, redact } = context.flags;
  const writer = await openWriter(format === 'markdown' ? markdown() : streamJson(), redact !== false, context.print);
  const steps = new StepBuilder(known);
  for await (const event of events) await writer.steps(steps.take(event));
  await writer.steps(steps.start());
  await writer.end(summariseRecord(steps.session, steps.lastReply));
  warnOfDamage(context, steps.session);
}
