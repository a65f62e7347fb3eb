import { Command } from 'commander';

export function certsCommand(): Command {
  return new Command('certs');
}
