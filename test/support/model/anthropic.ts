import { QUESTION_OPTIONS, nextId, textsOf } from './common';

/** Text that Claude Code adds to the person's side of the conversation. */
const ADDED =
  /^\s*(<system-reminder>|<local-command-|<command-name>|\[Request interrupted by user|Stop hook feedback:)/;

const MID_TURN = /^The user sent a new message while you were working:\n(.*)\n\nThis is how Claude Code /s;

function entriesOf({ role, content }) {
  if (role === 'assistant') return [{ reply: true }];
  if (role !== 'user') return [];
  return (typeof content === 'string' ? [{ text: content }] : content).flatMap((block) => {
    if (block.type === 'tool_result') return { result: textsOf(block.content).join('\n') };
    return block.text && !ADDED.test(block.text) ? { prompt: MID_TURN.exec(block.text)?.[1] ?? block.text } : [];
  });
}

function callOf({ shell, read, edit, mcp, args = {}, ask }) {
  if (shell) return ['Bash', { command: shell, description: 'Run a command' }];
  if (read) return ['Read', { file_path: read }];
  if (edit) return ['Edit', { file_path: edit.file, old_string: edit.from, new_string: edit.to }];
  if (mcp) return [`mcp__termward__${mcp}`, args];
  if (ask) {
    const asked = typeof ask === 'string' ? { question: ask } : ask;
    const question = { header: 'Question', multiSelect: false, options: QUESTION_OPTIONS, ...asked };
    return ['AskUserQuestion', { questions: [question] }];
  }
}

/** Anthropic Messages, as Claude Code speaks it. */
export const anthropic = {
  cli: 'claude',
  path: /\/messages(\?|$)/,
  readsBeforeEdit: true,
  // It tries again with fewer features each time.
  retriesBadRequests: true,
  parse: (body) => ({
    session: body.metadata?.user_id,
    tools: (body.tools ?? []).map(({ name }) => name),
    system: [body.system, ...body.messages.filter(({ role }) => role === 'system').map(({ content }) => content)]
      .flatMap(textsOf)
      .join('\n'),
    entries: body.messages.flatMap(entriesOf),
  }),
  error: ({ status, message, usageLimit }) => ({
    headers: usageLimit && {
      'x-should-retry': 'false',
      'anthropic-ratelimit-unified-status': 'rejected',
      'anthropic-ratelimit-unified-representative-claim': 'five_hour',
      'anthropic-ratelimit-unified-reset': Math.floor(usageLimit / 1000),
    },
    body: { type: 'error', error: { type: status === 429 ? 'rate_limit_error' : 'invalid_request_error', message } },
  }),
  stream(send, { model }) {
    const event = (type, fields = {}) => send({ type, ...fields }, type);
    const usage = { input_tokens: 100, output_tokens: 10 };
    event('message_start', {
      message: { id: nextId('msg'), type: 'message', role: 'assistant', model, content: [], stop_reason: null, usage },
    });
    return (step) => {
      const [name, input] = callOf(step) ?? [];
      const block = name ? { type: 'tool_use', id: nextId('toolu'), name, input: {} } : { type: 'text', text: '' };
      const delta = name
        ? { type: 'input_json_delta', partial_json: JSON.stringify(input) }
        : { type: 'text_delta', text: step.text };
      event('content_block_start', { index: 0, content_block: block });
      event('content_block_delta', { index: 0, delta });
      event('content_block_stop', { index: 0 });
      event('message_delta', { delta: { stop_reason: name ? 'tool_use' : 'end_turn' }, usage });
      event('message_stop');
    };
  },
};
