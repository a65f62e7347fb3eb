import { Command } from 'commander';

export function snapshotCommand(): Command {
  return new Command('snapshot');
}
