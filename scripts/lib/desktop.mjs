import fs from 'node:fs';
import path from 'node:path';
import { CACHE } from './cache.mjs';

/** TERMWARD_VSCODE is `desktop` or `server` to insist on one. Unset, the desktop is tried first. */
export function wantedEditor() {
  const wanted = process.env.TERMWARD_VSCODE || undefined;
  if ([undefined, 'desktop', 'server'].includes(wanted)) return wanted;
  throw new Error(`TERMWARD_VSCODE is "${wanted}", but can only be "desktop" or "server".`);
}

export const hasDisplay = () =>
  process.platform !== 'linux' || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);

/** Says why the desktop is passed over, or throws if nothing else will do. */
export function passOverDesktop(why) {
  const message = `No desktop VS Code: ${why}`;
  if (wantedEditor() === 'desktop' || process.platform === 'win32') throw new Error(message);
  console.log(`${message}. Using code-server.`);
}

/** The executable of that release, from the cache or downloaded into it; undefined where it is not to be had. */
export async function downloadDesktop(version) {
  const { downloadAndUnzipVSCode } = await import('@vscode/test-electron');
  const cachePath = path.join(CACHE, 'desktop');
  fs.mkdirSync(cachePath, { recursive: true });
  try {
    return await downloadAndUnzipVSCode({ version, cachePath });
  } catch (error) {
    passOverDesktop(`the download failed (${error.message || error.code || error})`);
  }
}
