import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { decode } from './text.js';

export const IGNORE_FILE = '.gitignore';

const COMMENT_OR_EMPTY = /^(?:#|!?\/?\s*$)/;

const noRules = () => ignore({ allowRelativePaths: true, ignorecase: false });

/** A line of the .gitignore in the folder `prefix`, as it would be written at the top of the repository. */
function fromTop(line: string, prefix: string): string {
  if (COMMENT_OR_EMPTY.test(line)) return '';
  const [negation, pattern] = line.startsWith('!') ? ['!', line.slice(1)] : ['', line];
  const depth = /\/./.test(pattern.trimEnd()) ? '' : '**/';
  return `${negation}/${prefix.replace(/[\\*?[\]]/g, '\\$&')}${depth}${pattern.replace(/^\//, '')}`;
}

function linesOf(file: string): string[] {
  try {
    return decode(readFileSync(file)).split(/\r?\n/);
  } catch {
    // Like git, it goes on without rules that it cannot read.
    return [];
  }
}

/** What git ignores in one folder. */
export class Ignored {
  private constructor(
    /** The folder's path from the top of the repository, with a slash after each name. */
    readonly prefix = '',
    readonly rules?: Ignore,
  ) {}

  /** With the rules of the folders above it in its repository, but not yet its own. */
  static above(folder: string): Ignored {
    const whole = resolve(folder);
    let top = whole;
    while (!existsSync(join(top, '.git'))) {
      if (top === dirname(top)) return new Ignored();
      top = dirname(top);
    }
    let ignored = new Ignored();
    for (const name of relative(top, whole).split(sep).filter(Boolean)) {
      ignored = ignored.withFileIn(join(top, ignored.prefix)).within(name);
    }
    return ignored;
  }

  withFileIn(folder: string): Ignored {
    const lines = linesOf(join(folder, IGNORE_FILE)).map((line) => fromTop(line, this.prefix));
    return new Ignored(
      this.prefix,
      noRules()
        .add(this.rules ?? [])
        .add(lines),
    );
  }

  within(name: string): Ignored {
    return new Ignored(`${this.prefix}${name}/`, this.rules);
  }

  /** A folder's name ends with a slash. */
  has(name: string): boolean {
    return this.rules?.ignores(this.prefix + name) ?? false;
  }
}

/** Patterns are written as in .gitignore, from the working folder or from the folder that is searched. */
export function excluding(patterns: string[]): (file: string, folder?: string) => boolean {
  const rules = noRules().add(patterns.map((pattern) => pattern.replace(/^\.\//, '/')));
  return (file, folder = '.') => ['.', folder].some((from) => rules.ignores(relative(from, file).replaceAll(sep, '/')));
}
