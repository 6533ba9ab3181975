// A mock of OpenAI's streamed chat completions, for every agent that takes an OpenAI-compatible provider.
import { findScript, hang } from './script.mjs';

export { hang };
export const say = (text) => ({ text });
export const think = (reasoning) => ({ reasoning });
export const tool = (name, input = {}) => ({ name, input });
export const fail = (code, message, headers) => ({ error: { code, message }, headers });

/** What every reply costs. */
const USAGE = {
  prompt_tokens: 1200,
  completion_tokens: 40,
  total_tokens: 1240,
  prompt_tokens_details: { cached_tokens: 800 },
  completion_tokens_details: { reasoning_tokens: 10 },
};
let calls = 0;

function deltasOf(parts) {
  let index = 0;
  return parts.map(({ text, reasoning, name, input }) => {
    if (!name) return { role: 'assistant', content: text, reasoning_content: reasoning };
    const call = { name, arguments: JSON.stringify(input) };
    return {
      role: 'assistant',
      tool_calls: [{ index: index++, id: `call_${++calls}`, type: 'function', function: call }],
    };
  });
}

function send(response, { model, stream }, reply) {
  const json = (status, body, headers) =>
    response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
  if (reply.error) return json(reply.error.code, { error: reply.error }, reply.headers);
  const parts = [reply].flat();
  const hangs = parts.includes(hang);
  const deltas = deltasOf(parts.filter((part) => part !== hang));
  const finish_reason = parts.some(({ name }) => name) ? 'tool_calls' : 'stop';
  const head = { id: `reply_${++calls}`, created: Math.floor(Date.now() / 1000), model };
  if (!stream) {
    const choices = [{ index: 0, message: deltas[0], finish_reason }];
    return hangs || json(200, { ...head, object: 'chat.completion', choices, usage: USAGE });
  }
  const emit = (choice, usage) => {
    const chunk = { ...head, object: 'chat.completion.chunk', choices: [{ index: 0, ...choice }], usage };
    response.write(`data: ${JSON.stringify(chunk)}\n\n`);
  };
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  for (const delta of deltas) emit({ delta });
  if (hangs) return;
  emit({ delta: {}, finish_reason }, USAGE);
  response.end('data: [DONE]\n\n');
}

/** Some agents retry a failure or send side requests, so the step is counted in the conversation, not by requests. */
function replyTo({ messages }) {
  const spoken = messages.filter(({ role }) => role === 'user' || role === 'assistant');
  const { script, at } = findScript(spoken.map(({ role, content }) => (role === 'user' ? content : undefined)));
  return script?.replies[spoken.slice(at + 1).filter(({ role }) => role === 'assistant').length] ?? hang;
}

const titleIfNoTools = ({ tools }) => (tools?.length ? undefined : say('Scripted work'));

/**
 * The handler for `stage.serve`; the base URL is the server's with `/v1`. `aside(request, headers)` gives the reply to a
 * request that is no part of the conversation, such as one for a title, and `undefined` for the others.
 */
export const chatApi =
  (aside = titleIfNoTools) =>
  ({ url, headers }, body, response) => {
    if (!url.endsWith('/chat/completions')) return response.writeHead(404).end();
    const request = JSON.parse(body);
    send(response, request, aside(request, headers) ?? replyTo(request));
  };
