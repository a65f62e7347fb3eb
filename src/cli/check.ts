import { Command, Option } from 'commander';
import {
  addJudgingOptions,
  appended,
  EXIT_STATUS,
  namespaceArgument,
  versionArgument,
  type JudgingOptions,
} from './judging-options.js';

export interface CheckOptions extends JudgingOptions {
  kbcliVersion?: string;
  allowEmpty?: boolean;
  exclude?: string[];
  baseRef?: string;
  base?: string;
  fix?: boolean;
  diff?: boolean;
}

const EXAMPLES = `
Examples:
  kbguard check db.yaml                        the checks that need no cluster
  kbguard check db.yaml --live                 every check, against the current cluster
  kbguard check manifests/ --state state.json --output github
  kbguard check . --state state.json --base-ref origin/main
  kbguard check . --state state.json --fix
  helm template db ./chart --namespace shop | kbguard check - --state state.json --namespace shop
  kbcli cluster create mysql db --dry-run -o yaml | kbguard check - --live --kbcli-version auto

${EXIT_STATUS}`;

export function checkCommand(): Command {
  const command = new Command('check')
    .description('judge the Clusters and OpsRequests in manifests')
    .argument('<path...>', 'files, folders, or - for standard input');
  return addJudgingOptions(command)
    .option(
      '-n, --namespace <name>',
      'for objects that name none (default: "default", or with --live the context\'s)',
      namespaceArgument,
    )
    .option('--kbcli-version <version>', 'the kbcli that made the manifests, or "auto" to ask it', (written) =>
      written === 'auto' ? written : versionArgument(written),
    )
    .option('--allow-empty', 'pass when there is no Cluster or OpsRequest to check')
    .option('--exclude <glob>', 'leave out files and folders, written as in .gitignore (repeatable)', appended)
    .option('--base-ref <ref>', 'judge each Cluster as a change from its version in this git commit')
    .addOption(new Option('--base <path>', 'the same, from its version in this file or folder').conflicts('baseRef'))
    .option('--fix', 'mend in the files what has one evident answer, and report the rest')
    .option('--diff', 'show what --fix would change, and write nothing')
    .addHelpText('after', EXAMPLES)
    .action(async (paths: string[], options: CheckOptions) => {
      const { runCheck } = await import('./run-check.js');
      await runCheck(paths, options);
    });
}
