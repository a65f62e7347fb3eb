import { Command } from 'commander';
import { print, wantsColour } from './output.js';

const EXAMPLES = `
Examples:
  kbguard explain                        list every rule and its default action
  kbguard explain storage                list one policy's rules
  kbguard explain storage/class-exists   why it matters, examples, and how to waive it`;

export function explainCommand(): Command {
  return new Command('explain')
    .description('list the rules, or explain one')
    .argument('[rule]', "a rule's id, or a policy")
    .addHelpText('after', EXAMPLES)
    .action(async (rule?: string) => {
      const { explanation } = await import('../reports/explanation.js');
      print(explanation(rule, wantsColour()));
    });
}
