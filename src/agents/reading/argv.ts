export interface Program {
  /** Its executable or script, without folder and extension. */
  name: RegExp;
  /** Where its package keeps an entry point with a common name, such as `cli.js`. */
  entry: RegExp;
  headlessFlags: string[];
  /** Subcommands that open no conversation. */
  headlessCommands: string[];
  /** Flags whose next argument is their value. */
  valueFlags: string[];
}

const RUNTIME = /^(node|nodejs|bun|deno)[\d.]*$/;
const RUNTIME_VALUE_FLAGS = ['-r', '--require', '--import', '--loader', '--experimental-loader', '-C', '--conditions'];
const PRINTS_AND_EXITS = ['-h', '--help', '--version'];

const pathOf = (word: string): string => word.replaceAll('\\', '/');
const nameOf = (word: string): string =>
  (pathOf(word).split('/').at(-1) ?? '').replace(/\.(exe|cmd|ps1|[cm]?js)$/i, '').toLowerCase();

const firstOperand = (args: string[], valueFlags: string[]): number =>
  args.findIndex((arg, index) => !arg.startsWith('-') && !valueFlags.includes(args[index - 1] ?? ''));

/** `-cp` is `-c -p`. */
const flagsIn = (arg: string): string[] =>
  /^-[a-z]{2,3}$/.test(arg) ? [...arg.slice(1)].map((letter) => `-${letter}`) : arg.split('=', 1);

function withoutRuntime(argv: string[]): string[] {
  const [first = '', ...rest] = argv;
  if (!RUNTIME.test(nameOf(first))) return argv;
  const script = firstOperand(rest, RUNTIME_VALUE_FLAGS);
  return script < 0 ? [] : rest.slice(script);
}

/** Whether `argv` runs the program with its terminal interface. */
export function runsInteractively(argv: string[], program: Program): boolean {
  const [file = '', ...all] = withoutRuntime(argv);
  if (!program.name.test(nameOf(file)) && !program.entry.test(pathOf(file))) return false;
  const args = all.includes('--') ? all.slice(0, all.indexOf('--')) : all;
  const headless = [...PRINTS_AND_EXITS, ...program.headlessFlags];
  if (args.some((arg) => flagsIn(arg).some((flag) => headless.includes(flag)))) return false;
  return !program.headlessCommands.includes(args[firstOperand(args, program.valueFlags)] ?? '');
}
