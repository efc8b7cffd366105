// npm runs this when it packs a checkout or installs from a git URL, and then the build is all that makes the package.
// It is plain JavaScript because it runs before anything is installed.
import { execSync } from 'node:child_process';

const { npm_config_user_agent: agent = '', npm_command: command } = process.env;

// pnpm also runs it after every install in a checkout, the one below included, where a build is not wanted.
if (!agent.startsWith('pnpm/') || command === 'pack') {
  // npm's settings, such as --global or --omit=dev, are meant for the outer install and would reach npx.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_config_(global|location|omit|dry_run)$/i.test(name)),
  );
  // CI lets pnpm replace a node_modules that npm made, without asking. stdout is kept for the name that `npm pack` prints.
  const options = { stdio: ['ignore', 2, 2], env: { ...env, CI: 'true' } };
  execSync('npx --yes pnpm@12 install --frozen-lockfile', options);
  execSync('npx --yes pnpm@12 build', options);
}
