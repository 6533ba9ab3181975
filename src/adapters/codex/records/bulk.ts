// The lines of a rollout that some jobs can leave undecoded, known by how they open.
const ENVELOPE = '^[{]"timestamp":"[^"]*",("ordinal":[0-9]+,)?"type":"';
const item = (types: string): string => `response_item","payload":[{]"type":"(${types})`;
const event = (types: string): string => `event_msg","payload":[{]"type":"(${types})"`;

const OUTPUTS = 'reasoning"|[a-z_]+_call_output"';
/** A question is a function call too, so only the names of those that cannot be one are listed. */
const CALLS =
  'custom_tool_call"|function_call",("id":"[^"]*",)?"name":"(exec_command|shell|shell_command|write_stdin|update_plan)"';
const TEXT_EVENTS = 'item_completed|user_message|agent_message|agent_reasoning|exec_command_end|patch_apply_end';
const TURN_EVENTS = 'task_started|task_complete|turn_started|turn_complete';

export const LINES_WITHOUT_WORDS = new RegExp(`${ENVELOPE}(${item(OUTPUTS)}|${event('token_count')})`);

export const LINES_WITHOUT_USAGE = new RegExp(
  `${ENVELOPE}(${item(`${OUTPUTS}|${CALLS}|message"`)}|${event(`${TEXT_EVENTS}|${TURN_EVENTS}`)})`,
);
