import * as z from 'zod';
import { LIMITS } from '../protocol/limits';
import { Refusal } from '../protocol/refusal';
import { oneLine } from '../protocol/text';

/** The part of VS Code's SecretStorage that is used. */
export interface SecretStore {
  get(key: string): PromiseLike<string | undefined>;
  store(key: string, value: string): PromiseLike<void>;
  delete(key: string): PromiseLike<void>;
}

const VERSION = 1;
/** SecretStorage cannot list its keys in VS Code 1.99. */
const INDEX_KEY = 'credentials';
const storedIndex = z.object({ version: z.literal(VERSION), names: z.array(z.string()) });
const storedCredential = z.object({ version: z.literal(VERSION), value: z.string() });

const keyOf = (name: string): string => `credential:${name}`;

export const referenceTo = (name: string): string => `secret:${name}`;

export function nameFault(name: string): string | undefined {
  return /^[\w.-]{1,64}$/.test(name) ? undefined : 'Use 1 to 64 letters, digits, dots, dashes or underscores.';
}

export function valueFault(value: string): string | undefined {
  if (value.length < LIMITS.maskedValueMinChars) {
    return `A value needs ${LIMITS.maskedValueMinChars} characters or more, so that it can be masked.`;
  }
  if (Buffer.byteLength(value) > LIMITS.credentialBytes) return `A value has at most ${LIMITS.credentialBytes} bytes.`;
  return value.includes('\0') ? 'A value cannot hold a NUL character.' : undefined;
}

export function variableFault(variable: string): string | undefined {
  if (!/^[A-Za-z_]\w*$/.test(variable)) return 'A variable has letters, digits and underscores, and no digit first.';
  return /^TERMWARD_/i.test(variable) ? 'Variables that start with TERMWARD_ are reserved.' : undefined;
}

/** The person's credentials. A value is read at each use, and no message ever holds one. */
export class Credentials {
  constructor(private readonly secrets: SecretStore) {}

  async names(): Promise<string[]> {
    return (await this.read(INDEX_KEY, storedIndex))?.names ?? [];
  }

  async add(name: string, value: string): Promise<void> {
    const fault = nameFault(name) ?? valueFault(value);
    if (fault) throw new Error(fault);
    // Listed first, so that no value is ever stored where the person cannot find and remove it.
    await this.writeIndex([...new Set([...(await this.names()), name])]);
    await this.secrets.store(keyOf(name), JSON.stringify({ version: VERSION, value }));
  }

  async remove(name: string): Promise<void> {
    await this.secrets.delete(keyOf(name));
    await this.writeIndex((await this.names()).filter((other) => other !== name));
  }

  /** Turns `{VARIABLE: "secret:name"}` into variables with their values. */
  async resolve(references: Record<string, unknown>): Promise<Record<string, string>> {
    const entries = Object.entries(references).map(async ([variable, reference]) => {
      const refuse = (why: string): never => {
        const where = `${oneLine(variable)} in the setting termward.terminalCredentials`;
        throw new Refusal('CannotStart', `The person has to mend ${where}. ${why}`);
      };
      const fault = variableFault(variable);
      if (fault) refuse(fault);
      // What stands there may be a pasted key, so it is never repeated.
      const name = /^secret:(.+)$/.exec(String(reference))?.[1] ?? refuse('Write it as "secret:<name>".');
      const credential = await this.read(keyOf(name), storedCredential);
      return [
        variable,
        credential?.value ?? refuse('No such credential is stored; "Termward: Add Credential" adds it.'),
      ];
    });
    return Object.fromEntries(await Promise.all(entries)) as Record<string, string>;
  }

  private async read<T>(key: string, schema: z.ZodType<T>): Promise<T | undefined> {
    const text = await this.secrets.get(key);
    try {
      return text === undefined ? undefined : schema.parse(JSON.parse(text));
    } catch {
      throw new Refusal('CannotStart', 'A stored credential is damaged, or comes from a newer Termward.');
    }
  }

  private async writeIndex(names: string[]): Promise<void> {
    await this.secrets.store(INDEX_KEY, JSON.stringify({ version: VERSION, names: names.sort() }));
  }
}
