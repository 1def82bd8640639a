// Writes docs/tools.md: npx tsx scripts/tool-reference.ts
import fs from 'node:fs';
import path from 'node:path';
import * as prettier from 'prettier';
import { usageOf } from '../src/cli/help';
import { LIMITS } from '../src/protocol/limits';
import { REASONS } from '../src/protocol/refusal';
import { catalog } from '../src/tools';

export const PAGE = path.resolve(__dirname, '../docs/tools.md');

const size = (bytes) => (bytes % 2 ** 20 ? `${bytes / 2 ** 10} KiB` : `${bytes / 2 ** 20} MiB`);
const time = (ms) => (ms % 60_000 ? `${ms / 1000} s` : `${ms / 60_000} min`);
const code = (text) => `\`${text}\``;

const LIMIT_ROWS = [
  [
    'Request line',
    `${size(LIMITS.requestBytes)}; ${size(LIMITS.requestBytesBeforeAuth)} before \`auth\``,
    '`TooLarge`',
  ],
  ['Nesting in a request', `${LIMITS.requestNesting} levels`, '`TooLarge`'],
  ['Text in one send', size(LIMITS.sendBytes), '`TooLarge`'],
  ['Text in one reply', size(LIMITS.replyTextBytes), '`truncated: true` and a cursor'],
  ['Connections before `auth`', `${LIMITS.strangers}, for ${time(LIMITS.strangerMs)} each`, 'The oldest is dropped'],
  ['Connections per token', LIMITS.connectionsPerToken, '`Busy`, at `auth`'],
  ['Calls in flight per connection', LIMITS.callsPerConnection, '`Busy`'],
  [
    'One wait',
    `${time(LIMITS.waitDefaultMs)} by default, ${time(LIMITS.waitMaxMs)} at most; ${time(LIMITS.waitOverMcpMs)} over MCP`,
    '`met: false` and a cursor',
  ],
  ['Terminals', LIMITS.terminals, '`TooManyTerminals`'],
];

function table(head, rows) {
  const line = (cells) => `| ${cells.map((cell) => String(cell).replaceAll('|', '\\|')).join(' | ')} |`;
  return [head, head.map(() => '---'), ...rows].map(line).join('\n');
}

function typeOf({ type, items, anyOf, enum: values }) {
  if (values) return values.map(code).join(', ');
  if (anyOf) return anyOf.map(typeOf).join(' or ');
  return items ? `array of ${typeOf(items)}` : type;
}

function section(tool) {
  const { properties, required = [] } = tool.inputSchema;
  const parameters = Object.entries(properties).map(([name, schema]) => [
    code(name),
    typeOf(schema),
    required.includes(name) ? 'required' : 'default' in schema ? code(JSON.stringify(schema.default)) : '',
    schema.description ?? '',
  ]);
  const fenced = tool.untrusted.length ? ` Fenced over MCP: ${tool.untrusted.map(code).join(', ')}.` : '';
  return [
    `### ${code(tool.name)}`,
    tool.description,
    parameters.length && table(['Parameter', 'Type', 'Default', 'Meaning'], parameters),
    `Result: ${tool.returns}.${fenced}`,
  ];
}

export async function toolReference() {
  const tools = catalog().filter(({ internal }) => !internal);
  const overview = tools.map((tool) => [
    `[${code(tool.name)}](#${tool.name})`,
    code(usageOf(tool)),
    tool.supervisorOnly ? 'Supervisors' : 'Anyone',
    tool.acts ? 'Yes' : 'No',
  ]);
  const blocks = [
    '<!-- Generated from the declarations in src/tools. To update: npx tsx scripts/tool-reference.ts -->',
    '# Tool reference',
    'Each tool is a socket method, an MCP tool and a command. [command-line.md](command-line.md) shows how to call them.',
    table(['Tool', 'Command', 'Who may call', 'Changes something'], overview),
    '## Tools',
    ...tools.flatMap(section),
    '## Refusals',
    'A refusal has one of these reasons, and a message that says what to do next.',
    table(
      ['Reason', 'Meaning'],
      Object.entries(REASONS).map(([reason, meaning]) => [code(reason), meaning]),
    ),
    '## Limits',
    'Sizes are UTF-8 bytes.',
    table(['Limit', 'Value', 'Past it'], LIMIT_ROWS),
  ];
  const style = await prettier.resolveConfig(PAGE);
  return prettier.format(blocks.filter(Boolean).join('\n\n'), { ...style, filepath: PAGE });
}

if (require.main === module) toolReference().then((page) => fs.writeFileSync(PAGE, page));
