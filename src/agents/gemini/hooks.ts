import type { HookReport } from '../adapter';
import { SERVER } from '../launching/commands';
import { fieldsOf, type Payload, textOf, toolOf } from '../launching/hookPayload';

type Reading = Omit<HookReport, 'session'> | undefined;

/** What Gemini gives as the answer of a turn that had none. */
const NO_ANSWER = '[no response text]';

const oursOn = (server: unknown, tool: unknown): string | undefined => (server === SERVER ? textOf(tool) : undefined);

function readNotification({ notification_type: type, details }: Payload): Reading {
  if (type !== 'ToolPermission') return undefined;
  const { type: kind, title, serverName, toolName, command, filePath, fileDiff, urls } = fieldsOf(details);
  const input = { command, filePath, fileDiff, urls };
  const isShell = kind === 'exec';
  const name = isShell ? 'run_shell_command' : (textOf(toolName ?? title) ?? '');
  return { event: 'permission', tool: toolOf(name, input, { isShell, ours: oursOn(serverName, toolName) }) };
}

function readTool({ tool_name: name, tool_input: input, mcp_context: context }: Payload): Reading {
  const ours = oursOn(fieldsOf(context).server_name, fieldsOf(context).tool_name);
  return { event: 'tool', tool: toolOf(textOf(name) ?? '', input, { ours, isShell: name === 'run_shell_command' }) };
}

const READERS = new Map<unknown, (payload: Payload) => Reading>([
  ['SessionStart', () => ({ event: 'started' })],
  ['BeforeAgent', ({ prompt }) => ({ event: 'prompted', text: textOf(prompt) })],
  ['BeforeTool', readTool],
  ['Notification', readNotification],
  [
    'AfterAgent',
    ({ prompt_response: text }) => ({ event: 'finished', text: text === NO_ANSWER ? undefined : textOf(text) }),
  ],
]);

export const HOOK_EVENTS = [...READERS.keys()] as string[];

export function readHook(payload: Payload): HookReport | undefined {
  const reading = READERS.get(payload.hook_event_name)?.(payload);
  return reading && { ...reading, session: textOf(payload.session_id) };
}
