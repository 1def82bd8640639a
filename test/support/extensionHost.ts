// A program: opens a VS Code that runs the bundled extension tests, and exits as they did. `npm test` starts it.
import fs from 'node:fs';
import path from 'node:path';
import { runTests } from '@vscode/test-electron';
import { ROOT, readJson } from '../../scripts/lib/project.mjs';
import { stopKeepersUnder } from './keepers';
import { QUIET_SETTINGS, editorEnvironment, profileOf, writeSettings } from './profile';
import { createSandbox } from './sandbox';
import { serveEditor } from './servedEditor';
import { workbenchLog } from './workbenchLog';

const FIXTURES = path.join(ROOT, 'test/fixtures/extensions');
const ENVIRONMENT = path.join(ROOT, 'test/extension/environment.json');

function fixtureExtensions() {
  const entries = fs.existsSync(FIXTURES) ? fs.readdirSync(FIXTURES, { withFileTypes: true }) : [];
  return entries.filter((entry) => entry.isDirectory()).map(({ name }) => path.join(FIXTURES, name));
}

async function onDesktop({ executable, testsPath, settings, env }) {
  const sandbox = createSandbox();
  const profile = profileOf(sandbox);
  // runTests adds this process's whole environment, unless each variable is unset by name.
  const unset = Object.fromEntries(Object.keys(process.env).map((name) => [name, undefined]));
  try {
    writeSettings(sandbox, 'User', { ...QUIET_SETTINGS, ...settings });
    return await runTests({
      vscodeExecutablePath: executable,
      extensionDevelopmentPath: [ROOT, ...fixtureExtensions()],
      extensionTestsPath: testsPath,
      extensionTestsEnv: { ...unset, ...editorEnvironment(sandbox, env) },
      launchArgs: [
        sandbox.workspace,
        `--user-data-dir=${path.join(profile, 'data')}`,
        `--extensions-dir=${path.join(profile, 'extensions')}`,
        // The sandbox's home has no keychain.
        '--use-inmemory-secretstorage',
      ],
    });
  } finally {
    await stopKeepersUnder(sandbox.root);
    sandbox.dispose();
  }
}

async function onServer({ version, testsPath, settings, env }) {
  // The address takes only one extension under development, so the fixtures are installed.
  const { page, address, stop } = await serveEditor({ version, settings, env, extensions: fixtureExtensions() });
  try {
    const remote = (file) => `vscode-remote://${address.host}${encodeURI(file)}`;
    const payload = [
      ['extensionDevelopmentPath', remote(ROOT)],
      ['extensionTestsPath', remote(testsPath)],
    ];
    let finish;
    const exitCode = new Promise((resolve) => (finish = resolve));
    await page.exposeFunction('codeAutomationExit', finish);
    await page.exposeFunction('codeAutomationLog', workbenchLog(testsPath));
    page.on('crash', () => finish(1));
    await page.goto(`${address.href}&payload=${encodeURIComponent(JSON.stringify(payload))}`, { waitUntil: 'commit' });
    return await exitCode;
  } finally {
    await stop();
  }
}

async function main() {
  const plan = process.argv[2];
  const { settings, env } = fs.existsSync(ENVIRONMENT) ? readJson(ENVIRONMENT) : {};
  const options = { ...JSON.parse(plan), settings, env: { ...env, EXTENSION_TEST_RUN: plan } };
  process.exitCode = await (options.executable ? onDesktop(options) : onServer(options));
}

main().catch((error) => {
  console.error(error);
  process.exitCode = 1;
});
