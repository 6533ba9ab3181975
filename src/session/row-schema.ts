// The one definition of the JSON contract. Import it as a type alone, unless the schema itself is wanted: zod is slow to load.
import * as z from 'zod';

const text = z.string().nullable();
const count = z.number().nullable();
const seconds = (what: string): z.ZodNullable<z.ZodNumber> => count.describe(`${what}, in epoch seconds.`);

const fields = z.object({
  vendor: z.string().describe('The agent that runs the session.'),
  session_id: z.string(),
  project: z.string().describe("The git repository's name, else the folder's; empty if the folder is unknown."),
  cwd: text,
  source: z.string().describe("`local`, or the host's name."),
  last_activity: z.number().describe('Its latest record or that of a subagent, in epoch seconds.'),
  state: z.enum(['waiting', 'error', 'active', 'idle', 'done']),
  doing: z.string().describe('What it is at, in a few words.'),
  needs: text.describe('What it asks for, or what went wrong; null unless it is waiting or in error.'),
  request: z
    .object({
      kind: z.enum(['approve', 'answer', 'plan']),
      text: z
        .string()
        .describe('The whole command, diff, call, question or plan. A hidden character is given as `<U+200B>`.'),
      reason: text.describe("The agent's reason for it."),
      cwd: text,
      options: z.array(z.string()).describe("The first question's options, which `answer --option` counts from 1."),
      questions: z.array(z.object({ text: z.string(), options: z.array(z.string()), multiple: z.boolean() })),
    })
    .nullable()
    .describe('The request that `needs` names, in full; null unless it is waiting.'),
  request_id: text.describe(
    'What `answer --request` takes. It is steady while that request stands, and null where it cannot be answered from here.',
  ),
  summary: z.string().describe('One sentence, made from the row unless summaries are turned on.'),
  error: text.describe('Why its last turn failed, or why its transcript cannot be read.'),
  concerns: z
    .array(
      z.object({
        kind: z.enum(['crashed', 'looping', 'stalled', 'overlap', 'context', 'failing', 'question']),
        text: z.string(),
      }),
    )
    .describe("What is going wrong, whatever its state, most serious first. A subagent's are its parent's."),
  todos: z.array(z.object({ text: z.string(), status: z.enum(['pending', 'in_progress', 'completed']) })),
  last_user: z.string().describe('What the person last typed, never injected context; empty if nothing yet.'),
  last_agent: z.string().describe('What the agent last said; empty if nothing yet.'),
  hotspots: z
    .array(
      z.object({ path: z.string(), reads: z.number(), partial: z.number(), bytes: z.number(), repeats: z.number() }),
    )
    .describe('The 20 files read most, then by path.'),
  title: text,
  model: text,
  branch: text,
  forked_from: text.describe('The id of the session that it was forked from.'),
  transcript: text.describe('The path on its host; null before the agent has written one.'),
  tokens: z
    .object({ input: count, cached: count, cache_write: count, output: count, reasoning: count })
    .nullable()
    .describe(
      "Its own, without its subagents'. `input` includes `cached` and `cache_write`; `output` includes `reasoning`.",
    ),
  context_percent: count,
  cost_usd: count,
  cost_estimated: z.boolean().nullable().describe('True if `cost_usd` comes from a price list rather than the agent.'),
  rate_limits: z.array(
    z.object({ used_percent: z.number(), window_minutes: count, resets_at: seconds('When the window resets') }),
  ),
  state_since: seconds('When it entered this state'),
  evidence: z.string().describe('What the state rests on.'),
  certain: z.boolean().describe('False where the evidence only leans this way; a wait is then shown as "maybe".'),
  pid: count,
  pane: text.describe('The id of its tmux pane, such as `%3`.'),
  pane_address: text.describe('The same pane as `session:window.pane`.'),
  complete: z.boolean().describe('False while only the ends of a long transcript have been read.'),
  stale: z.boolean().describe('Its host is out of reach, and this is how it was last seen.'),
  bad_lines: z.number(),
  warning: text.describe('What was left unread, and why.'),
});

export type Row = z.infer<typeof fields> & { subagents: Row[] };

export const rowSchema: z.ZodType<Row> = fields.extend({
  subagents: z.array(z.lazy(() => rowSchema)).describe('Rows of the same shape.'),
});
