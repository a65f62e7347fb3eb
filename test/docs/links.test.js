import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import t from 'tap';
import { ROOT } from '../support/programs.js';

const PAGES = ['.', 'certs', 'docs', 'docs/rules', 'examples'].flatMap((folder) =>
  readdirSync(join(ROOT, folder)).flatMap((name) => (name.endsWith('.md') ? join(ROOT, folder, name) : [])),
);

const proseOf = (page) => readFileSync(page, 'utf8').replace(/^ *```[\s\S]*?^ *```/gm, '');

/** As GitHub makes them. */
const anchorsOf = (page) =>
  [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

function leadsSomewhere(page, link) {
  const [path, anchor] = link.split('#');
  const target = path ? resolve(dirname(page), path) : page;
  return existsSync(target) && (!anchor || anchorsOf(target).includes(anchor));
}

for (const page of PAGES) {
  t.test(`the links of ${relative(ROOT, page)} lead somewhere`, async (t) => {
    const links = [...proseOf(page).matchAll(/\]\((?!https?:)([^)\s]+)\)/g)].map(([, link]) => link);
    const dead = links.filter((link) => !leadsSomewhere(page, link));
    t.same(dead, []);
  });
}
