import type { Adapter } from './adapter';
import { claude } from './claude';
import { codex } from './codex';
import { gemini } from './gemini';
import { opencode } from './opencode';

export const ADAPTERS: Adapter[] = [claude, codex, gemini, opencode];

export const adapterNamed = (cli: string): Adapter | undefined => ADAPTERS.find((adapter) => adapter.cli === cli);
