import { nextId, textsOf } from './common';

function entriesOf({ role, content }) {
  if (role === 'tool') return [{ result: textsOf(content).join('\n') }];
  if (role === 'assistant') return [{ reply: true }];
  if (role !== 'user') return [];
  return textsOf(content).flatMap((prompt) => (prompt.startsWith('<system-reminder>') ? [] : { prompt }));
}

function callOf({ shell, read, edit, mcp, args = {} }) {
  if (shell) return ['bash', { command: shell, description: 'Run a command' }];
  if (read) return ['read', { filePath: read }];
  if (edit) return ['edit', { filePath: edit.file, oldString: edit.from, newString: edit.to }];
  if (mcp) return [`termward_${mcp}`, args];
}

/** OpenAI Chat Completions, as opencode speaks it. */
export const chat = {
  cli: 'opencode',
  path: /\/chat\/completions$/,
  parse: (body, headers) => ({
    session: headers['x-session-affinity'],
    tools: (body.tools ?? []).map((tool) => tool.function.name),
    system: body.messages.flatMap(({ role, content }) => (role === 'system' ? textsOf(content) : [])).join('\n'),
    entries: body.messages.flatMap(entriesOf),
  }),
  error: ({ status, message, usageLimit }) => ({
    headers: usageLimit && { 'retry-after': Math.ceil((usageLimit - Date.now()) / 1000) },
    body: { error: { type: status === 429 ? 'rate_limit_error' : 'invalid_request_error', message } },
  }),
  stream(send, { model }) {
    const id = nextId('chat');
    const chunk = (delta, finish_reason = null) =>
      send({ id, object: 'chat.completion.chunk', model, choices: [{ index: 0, delta, finish_reason }] });
    chunk({ role: 'assistant' });
    return (step) => {
      const [name, input] = callOf(step) ?? [];
      const call = { index: 0, id, type: 'function', function: { name, arguments: JSON.stringify(input) } };
      chunk(name ? { tool_calls: [call] } : { content: step.text });
      chunk({}, name ? 'tool_calls' : 'stop');
      send('[DONE]');
    };
  },
};
