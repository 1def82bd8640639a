import { Refusal } from '../protocol/refusal';
import type { Reporter } from '../protocol/settings';
import { oneLine, shorten } from '../protocol/text';
import type { Terminal } from '../terminals/terminal';
import { parseParams } from './params';
import { type GateServices, Passage } from './passage';
import { Repeats } from './repeats';
import type { Tool } from './tool';

/** The one way to a tool, whoever calls. Whatever it throws is a refusal, and is on record. */
export class Gate<Services extends GateServices> {
  private readonly tools: Map<string, Tool<Services>>;
  private readonly repeats: Repeats;

  constructor(
    tools: Tool<Services>[],
    private readonly services: Services,
    private readonly reporter: Reporter,
  ) {
    this.tools = new Map(tools.map((tool) => [tool.name, tool]));
    this.repeats = new Repeats(services.terminals);
  }

  async call(caller: Terminal, method: string, given: unknown, connection: AbortSignal): Promise<object> {
    const tool = this.tools.get(method);
    let passage: Passage<Services> | undefined;
    try {
      if (!tool) {
        const name = oneLine(shorten(method, 64));
        throw new Refusal('UnknownMethod', `There is no tool "${name}". "termward --help" lists them.`);
      }
      const params = parseParams(method, tool.parameters, given);
      passage = new Passage(caller, tool, params, this.services, connection);
      const { key } = params;
      if (typeof key === 'string') {
        return await this.repeats.once({ caller: caller.id, key, tool: method, params, connection }, passage);
      }
      if (tool.effect === 'acts' && this.repeats.lastClaim) await this.repeats.lastClaim;
      return await passage.run();
    } catch (error) {
      const refusal = error instanceof Refusal ? error : this.fault(method, error);
      const targets = passage?.targets.map(({ id }) => id);
      const entry = { event: 'refused', by: caller.id, tool: tool?.name, targets, reason: refusal.reason };
      // Without the lease, the log is another host's to write.
      if (this.services.terminals.held) this.services.audit.count(entry);
      throw refusal;
    }
  }

  private fault(method: string, error: unknown): Refusal {
    this.reporter.log(`${method} failed: ${error instanceof Error ? error.stack : String(error)}`);
    return new Refusal('Internal', `${method} failed inside Termward. Tell the person; its log has the details.`);
  }
}
