// npm's "prepare": builds the package, also in the bare clone that "npm install --global" makes of a git URL.
import { execSync } from 'node:child_process';
import { existsSync, lstatSync, mkdirSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { env } from 'node:process';

const npm = (words) => execSync(`npm ${words}`, { stdio: 'inherit' });

// npm means to install the build tools in its clone, and marks that install by the second variable. But it passes
// --global on, so it installs nothing there, and puts a link to the clone in the place of the package. The clone is
// soon deleted, so the package needs its folder back. No dependency is in that folder yet: npm unpacks a package
// before its dependencies if it bundles one, which is why package.json does.
if (env.npm_config_global === 'true' && env._PACOTE_NO_PREPARE_) {
  const folder = join(String(execSync('npm root --global')).trim(), 'vesicle');
  if (lstatSync(folder).isSymbolicLink()) {
    unlinkSync(folder);
    mkdirSync(folder);
  }
}

// Without --ignore-scripts, that install would run this file again.
if (!existsSync('node_modules/typescript')) npm('run setup -- --ignore-scripts');
npm('run build');
