#!/usr/bin/env node
import nodeModule from 'node:module';
import { Command, CommanderError } from 'commander';
import { InputError, messageOf } from '../util/errors.js';
import { version } from '../util/package-files.js';
import { auditCommand } from './audit.js';
import { certsCommand } from './certs.js';
import { checkCommand } from './check.js';
import { explainCommand } from './explain.js';
import { EXIT_STATUS } from './judging-options.js';
import { complain } from './output.js';
import { planCommand } from './plan.js';
import { serveCommand } from './serve.js';
import { snapshotCommand } from './snapshot.js';

const EXAMPLES = `
Examples:
  kbguard check db.yaml --live                 judge a manifest against the current cluster
  kbguard plan db.yaml --live                  see what it would create or change
  kbguard snapshot > state.json                save the cluster's state, for CI
  kbguard check manifests/ --state state.json  judge a folder with no credentials
  kbguard audit --live                         judge the Clusters that already exist
  kbguard explain storage/class-exists         read about a rule

${EXIT_STATUS}`;

const program = new Command('kbguard')
  .description('Refuses a KubeBlocks Cluster that cannot work, at kubectl apply and in CI.')
  .version(version())
  .addHelpText('after', EXAMPLES)
  .exitOverride();
for (const command of [
  checkCommand,
  planCommand,
  auditCommand,
  snapshotCommand,
  explainCommand,
  serveCommand,
  certsCommand,
]) {
  program.addCommand(command().exitOverride());
}
for (const command of program.commands) command.showHelpAfterError(`See: kbguard ${command.name()} --help`);

// Node keeps compiled code between runs from 22.8. A server starts too seldom to gain by that.
program.hook('preAction', (_, command) => {
  if (command.name() !== 'serve') (nodeModule as { enableCompileCache?: () => void }).enableCompileCache?.();
});

// A reader such as `head` may leave early. The exit status still tells the result.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code === 'EPIPE') return;
  complain(`cannot write to standard output: ${error.message}`);
  process.exit(2);
});

// There is nowhere left to report such a failure, and unhandled it would end the process with status 1.
process.stderr.on('error', () => {});

try {
  await program.parseAsync();
} catch (error) {
  // Status 1 means a finding, so nothing else may end with it.
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : 2;
  if (error instanceof InputError) messageOf(error).split('\n').forEach(complain);
  else if (!(error instanceof CommanderError)) console.error('kbguard: this is a fault in kbguard:', error);
}
