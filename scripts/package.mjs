import { build, writeVsix } from './lib/build.mjs';
import { installNodeModules } from './lib/install.mjs';
import { VSIX } from './lib/project.mjs';

try {
  await installNodeModules();
  await build();
  await writeVsix();
  console.log(`Wrote ${VSIX}`);
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
