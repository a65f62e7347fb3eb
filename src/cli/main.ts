#!/usr/bin/env node
import { Command } from 'commander';
import { version } from '../package-files.js';
import { auditCommand } from './audit.js';
import { certsCommand } from './certs.js';
import { checkCommand } from './check.js';
import { explainCommand } from './explain.js';
import { serveCommand } from './serve.js';
import { snapshotCommand } from './snapshot.js';

const program = new Command('kbguard').version(version());
for (const command of [checkCommand, auditCommand, snapshotCommand, explainCommand, serveCommand, certsCommand]) {
  program.addCommand(command());
}
await program.parseAsync();
