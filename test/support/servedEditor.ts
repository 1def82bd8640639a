import fs from 'node:fs';
import path from 'node:path';
import { chromium } from 'playwright-core';
import { findChromium } from '../../scripts/lib/chromium.mjs';
import { installInCodeServer, startCodeServer } from '../../scripts/lib/codeServer.mjs';
import { endProcesses } from '../../scripts/lib/processes.mjs';
import { stopKeepersUnder } from './keepers';
import { QUIET_SETTINGS, editorEnvironment, profileOf, writeSettings } from './profile';
import { createSandbox } from './sandbox';

function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), content);
  }
}

async function installExtensions(server, extensions) {
  // Folders go first: VS Code adopts the ones it finds only until an install has written its list of extensions.
  for (const folder of extensions.filter((one) => !one.endsWith('.vsix'))) {
    fs.cpSync(folder, path.join(server.profile, 'extensions', path.basename(folder)), { recursive: true });
  }
  const vsixFiles = extensions.filter((one) => one.endsWith('.vsix'));
  if (vsixFiles.length > 0) await installInCodeServer({ ...server, vsixFiles });
}

function launchBrowser(sandbox) {
  const executablePath = findChromium();
  if (!executablePath) throw new Error('No Chromium or Chrome on the PATH. Name one in TERMWARD_CHROMIUM.');
  return chromium.launch({ executablePath, env: sandbox.env, args: ['--disable-gpu', '--disable-quic'] });
}

/** code-server in a sandbox, and a blank page that is logged in to it. `address` opens the sandbox's workspace. */
export async function serveEditor({ version, settings = {}, trusted = true, files = {}, env = {}, extensions = [] }) {
  const sandbox = createSandbox();
  let server;
  let browser;
  let stopping;

  async function tearDown() {
    // Listed first: once an extension host has gone, nothing ties its children to the server.
    const before = server?.processes() ?? [];
    try {
      await browser?.close();
      await stopKeepersUnder(sandbox.root);
    } finally {
      await endProcesses([...new Set([...before, ...(server?.processes() ?? [])])], 'SIGKILL');
      // Again, since an extension host that was still closing down may have replaced its keeper.
      await stopKeepersUnder(sandbox.root);
      sandbox.dispose();
    }
  }
  const stop = () => (stopping ??= tearDown());

  try {
    writeFiles(sandbox.workspace, files);
    writeSettings(sandbox, 'User', QUIET_SETTINGS);
    writeSettings(sandbox, 'Machine', settings);
    const options = { version, profile: profileOf(sandbox), env: editorEnvironment(sandbox, env) };
    await installExtensions(options, extensions);
    server = await startCodeServer({ ...options, args: trusted ? ['--disable-workspace-trust'] : [] });
    browser = await launchBrowser(sandbox);
    const context = await browser.newContext({
      viewport: { width: 1280, height: 800 },
      locale: 'en-US',
      permissions: ['clipboard-read', 'clipboard-write'],
    });
    await context.request.post(`${server.url}/login`, { form: { password: server.password }, maxRedirects: 0 });
    const address = new URL(`/?folder=${encodeURIComponent(sandbox.workspace)}`, server.url);
    return { sandbox, page: await context.newPage(), address, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
