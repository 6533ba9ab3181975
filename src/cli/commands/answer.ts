// The commands that write to an agent: `answer`, `send` and `interrupt`.
import { text as readAll } from 'node:stream/consumers';
import type { Answers } from '../../features/answer/index.ts';
import { withListedRequests } from '../../features/answer/listing.ts';
import { matchSessions, untilRead } from '../../fleet/find.ts';
import { watchFleet } from '../../fleet/open.ts';
import { needs } from '../../session/describe.ts';
import type { DeliveryResult, Reply } from '../../session/reply.ts';
import { type SessionState, withSubagents } from '../../session/state.ts';
import { clip, oneLine } from '../../text/clean.ts';
import { answersFor } from '../answers.ts';
import type { Context } from '../context.ts';
import { EXIT, Failure } from '../failure.ts';
import type { Flags } from '../flags.ts';
import { onlySession } from '../only-session.ts';

const MAX_ECHOED_CHARS = 200;
const DONE = { allow: 'Allowed', deny: 'Denied', choices: 'Answered' };

export function answer(context: Context, [id = '']: string[]): Promise<number> {
  const reply = replyOf(context.flags);
  const answerId = context.flags.request?.trim().toLowerCase() ?? '';
  return deliver(context, id, async (answers, state) => {
    const asker = withSubagents([state]).find(({ verdict }) => verdict.request?.answerId === answerId) ?? state;
    const asked = clip(oneLine(needs(asker.verdict, asker.session.meta.cwd) ?? ''), MAX_ECHOED_CHARS);
    return { result: await answers.answer(state.key, answerId, reply), done: `${DONE[reply.type]}: ${asked}` };
  });
}

export async function send(context: Context, [id = '', given = '']: string[]): Promise<number> {
  const text = given === '-' ? await readAll(context.stdin) : given;
  return deliver(context, id, async (answers, { key }) => ({ result: await answers.send(key, text), done: 'Sent.' }));
}

export function interrupt(context: Context, [id = '']: string[]): Promise<number> {
  return deliver(context, id, async (answers, { key }) => ({
    result: await answers.interrupt(key),
    done: 'Interrupted.',
  }));
}

function replyOf({ allow, deny, reason, choices = [] }: Flags): Reply {
  const [first, ...others] = choices;
  if (allow && !deny && !first && reason === undefined) return { type: 'allow' };
  if (!allow && !deny && first && reason === undefined) return { type: 'choices', choices };
  if (deny && !allow && !first) return { type: 'deny', reason };
  if (deny && !allow && first && 'text' in first && others.length === 0 && reason === undefined)
    return { type: 'deny', reason: first.text };
  throw new Failure('give one of --allow, --deny [--reason TEXT], or --option N or --text TEXT', EXIT.usage);
}

async function deliver(
  context: Context,
  id: string,
  act: (answers: Answers, state: SessionState) => Promise<{ result: DeliveryResult; done: string }>,
): Promise<number> {
  const refusal = (why: string): Failure => new Failure(`nothing was sent: ${why}`, EXIT.refused);
  if (context.settings.readOnly) throw refusal(`${context.settings.configFile} says read_only = true`);
  const options = await context.fleetOptions();
  // Watched rather than read once, since a delivery is confirmed by what the session does next.
  const watched = watchFleet({ ...options, since: 0, pinned: id || undefined, overlay: undefined });
  const fleet = withListedRequests(watched, { ...options, env: context.env }, { needsRequests: true });
  try {
    await untilRead(fleet, id);
    const { sessions, hosts } = fleet.state();
    // Status 3 would say that something may have been sent.
    const down = hosts.find(({ outage }) => outage);
    if (down && matchSessions(sessions, id).length === 0)
      throw refusal(`no session has an id that starts with '${id}', and ${down.name} is down: ${down.outage?.message}`);
    const { result, done } = await act(answersFor(context, options, fleet), onlySession(context, fleet.state(), id));
    if (result.status === 'refused') throw refusal(result.why);
    if (result.status === 'unconfirmed')
      throw new Failure(`it may have been sent, and was not tried again: ${result.why}`, EXIT.hostDown);
    await context.print(`${done}\n`);
    return EXIT.ok;
  } finally {
    fleet.close();
  }
}
