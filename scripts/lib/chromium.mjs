import fs from 'node:fs';
import { findProgram } from './programs.mjs';

const ON_MACOS = '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome';

export function findChromium() {
  return (
    process.env.TERMWARD_CHROMIUM ||
    findProgram('chromium', 'google-chrome', 'chromium-browser') ||
    [ON_MACOS].find(fs.existsSync)
  );
}
