import { Command } from 'commander';
import { addJudgingOptions, EXIT_STATUS, namespaceArgument, type JudgingOptions } from './judging-options.js';

const EXAMPLES = `
Examples:
  kbguard audit --live                         what would be flagged if kbguard were switched on?
  kbguard audit --live --config strict.yaml    and with this configuration?
  kbguard audit orders --live -n shop          why is this one stuck?
  kbguard snapshot --all-namespaces > all.json && kbguard audit --state all.json --output json

${EXIT_STATUS}`;

export function auditCommand(): Command {
  const command = new Command('audit')
    .description('judge the Clusters that already exist')
    .argument('[name...]', 'only the Clusters with these names');
  return addJudgingOptions(command)
    .option('-n, --namespace <name>', 'only the Clusters in this namespace (default: all)', namespaceArgument)
    .addHelpText('after', EXAMPLES)
    .action(async (names: string[], options: JudgingOptions) => {
      const { runAudit } = await import('./run-audit.js');
      await runAudit(names, options);
    });
}
