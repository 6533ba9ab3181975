// A mock of Anthropic's streamed Messages API, for Claude Code and Copilot.
import { randomUUID } from 'node:crypto';
import { hang, takeReply } from './script.mjs';

const USAGE = { input_tokens: 100, cache_creation_input_tokens: 200, cache_read_input_tokens: 3000, output_tokens: 1 };
const id = (prefix) => `${prefix}_${randomUUID().replaceAll('-', '').slice(0, 24)}`;

export { hang };
export const say = (text) => ({ type: 'text', text });
export const think = (thinking) => ({ type: 'thinking', thinking });
/** `input` may be a function of the request's text. */
export const tool = (name, input = {}) => ({ type: 'tool_use', name, input });
export const fail = (status, type, message, headers = { 'x-should-retry': 'false' }) => ({
  status,
  headers,
  error: { type, message },
});

function events(block, request) {
  if (block.type === 'text') return [say(''), { type: 'text_delta', text: block.text }];
  if (block.type === 'thinking')
    return [
      think(''),
      { type: 'thinking_delta', thinking: block.thinking },
      { type: 'signature_delta', signature: 'cmln' },
    ];
  const input = typeof block.input === 'function' ? block.input(request) : block.input;
  return [
    { ...tool(block.name), id: id('toolu') },
    { type: 'input_json_delta', partial_json: JSON.stringify(input) },
  ];
}

function send(response, request, reply) {
  if (reply.error) {
    response.writeHead(reply.status, { 'content-type': 'application/json', ...reply.headers });
    return response.end(JSON.stringify({ type: 'error', error: reply.error }));
  }
  const emit = (type, data) => response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
  const blocks = [reply].flat();
  const message = {
    id: id('msg'),
    type: 'message',
    role: 'assistant',
    model: request.model,
    content: [],
    stop_reason: null,
    usage: { ...USAGE, ...blocks[0].usage },
  };
  response.writeHead(200, { 'content-type': 'text/event-stream', 'request-id': id('req') });
  emit('message_start', { message });
  for (const [index, block] of blocks.entries()) {
    if (block === hang) return setInterval(() => emit('ping'), 5000);
    const [content_block, ...deltas] = events(block, JSON.stringify(request.messages));
    emit('content_block_start', { index, content_block });
    for (const delta of deltas) emit('content_block_delta', { index, delta });
    emit('content_block_stop', { index });
  }
  const stop_reason = blocks.some(({ type }) => type === 'tool_use') ? 'tool_use' : 'end_turn';
  emit('message_delta', { delta: { stop_reason }, usage: { output_tokens: 40 } });
  emit('message_stop');
  response.end();
}

/** The handler for `stage.serve`. A request with no tools wants a title. */
export function messagesApi({ url }, body, response) {
  if (!/^\/v1\/messages(\?|$)/.test(url)) return response.writeHead(404).end();
  const request = JSON.parse(body);
  if (!request.tools?.length) return send(response, request, say(JSON.stringify({ title: 'Scripted work' })));
  send(
    response,
    request,
    takeReply(request.messages.map(({ role, content }) => (role === 'assistant' ? undefined : content))),
  );
}
