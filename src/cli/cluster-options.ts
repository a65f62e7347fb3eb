import type { Command } from 'commander';

/** Adds the flags of every command that reaches a cluster. Their values are `connect`'s options. */
export function addClusterOptions(command: Command): Command {
  return command
    .option('--kubeconfig <path>', "kubeconfig file (default: $KUBECONFIG, ~/.kube/config, or the pod's account)")
    .option('--context <name>', 'kubeconfig context (default: the current one)');
}
