// What people and tools write, read by kbguard and by a real kubectl. Whatever kubectl takes, both must read alike.
import { join } from 'node:path';
import t from 'tap';
import { MANIFEST_FILE_BYTES } from '#src/documents/limits.js';
import { readDocuments } from '#src/documents/read.js';
import { folderWith } from '../support/folders.js';
import { run } from '../support/processes.js';
import { findProgram, needing } from '../support/programs.js';

const REFUSED = Symbol('refused');
const json = (name, value) =>
  `{"apiVersion": "example.com/v1", "kind": "Sample", "metadata": {"name": "${name}"}, "v": ${value}}\n`;

/** What follows `v:`, and the value that it has. */
const VALUES = [
  [' [y, N, Off, yEs, "no"]', [true, false, false, 'yEs', 'no']],
  [' [010, 08, 0x1F, 0o17, 1_000, +1, 1e3, 1.10, .5]', [8, 8, 31, 15, 1000, 1, 1000, 1.1, 0.5]],
  [' [1:30, 2026-01-31, 1.2.3, 1e, 0x, =, 1Gi]', ['1:30', '2026-01-31', '1.2.3', '1e', '0x', '=', '1Gi']],
  [' [~, Null, nULL, ""]', [null, null, 'nULL', '']],
  [' { 1: a, 1.50: b, on: c, 0x10: d }', { 1: 'a', 1.5: 'b', true: 'c', 16: 'd' }],
  [' { a, b: }', { a: null, b: null }],
  [' {a:1}', { 'a:1': null }],
  [' {"a":1}', { a: 1 }],
  [' [a: 1, b]', [{ a: 1 }, 'b']],
  [' [a, b,]', ['a', 'b']],
  [' [a,, b]', REFUSED],
  [' [http://a:80/b, a#b]', ['http://a:80/b', 'a#b']],
  [' [\na,\nb\n]', ['a', 'b']],
  ['\n  k: [\n  a\n  ]', { k: ['a'] }],
  ['\n  k: {\n a: 1\n}', { k: { a: 1 } }],
  ['\n  k: "a\n  b\nc"', { k: 'a b c' }],
  [" 'it''s\n\n  so'", "it's\nso"],
  [' a\n  b\n\n  c', 'a b\nc'],
  [' "a\\\n  b"', 'ab'],
  [' "\\x41\\u00e9\\U0001F600\\e\\_"', 'Aé😀\x1b\u00a0'],
  [' "C:\\data"', REFUSED],
  [' "a\\\'b"', "a'b"],
  [' "a" b', REFUSED],
  [' "a"# note', 'a'],
  [' [a]# note', ['a']],
  [' a # note', 'a'],
  [' a: b', REFUSED],
  [' - a', REFUSED],
  [' @a', REFUSED],
  [' %a', REFUSED],
  [' *', REFUSED],
  [' “a”', '“a”'],
  [' a\u00a0', 'a\u00a0'],
  [' a\u0007', REFUSED],
  ['\ta\t', 'a'],
  ['\n\tk: a', REFUSED],
  ['\n  k : a', { k: 'a' }],
  ['\n  ? k\n  : a', { k: 'a' }],
  ['\n  k: a\n  k: b', { k: 'b' }],
  ['\n  k: { a: 1 }\n  k: { b: 2 }', { k: { b: 2 } }],
  ['\n  k: a\n l: b', REFUSED],
  ['\n- a\n-\n- - b', ['a', null, ['b']]],
  ['\n  -a\n  -b', '-a -b'],
  [' |\n  a\n   b\n\n', 'a\n b\n'],
  [' |+\n  a\n', 'a\n\n'],
  [' >-\n  a\n  b\n\n  c', 'a b\nc'],
  [' |2\n    a\n  # b', '  a\n# b\n'],
  [' [!!str 1, !!int "3", !!binary aGk=, !own a]', ['1', 3, 'hi', 'a']],
  [' !!int a', REFUSED],
  [' [&a 1, *a, &a 2, *a]', [1, 1, 2, 2]],
  [' *nonesuch', REFUSED],
  [' [&a { k: 1 }, { k: 2, <<: *a }, { <<: *a, k: 2 }]', [{ k: 1 }, { k: 1 }, { k: 2 }]],
  [' { <<: [{ k: 1 }, { k: 2 }] }', { k: 1 }],
  [' { "<<": a, k: << }', { '<<': 'a', k: '<<' }],
  [' { <<: a }', REFUSED],
];

/** kubectl refuses these with an error of its own, and kbguard lets them by. */
const LENIENT = [
  [' [.inf, .NaN]', ['.inf', '.NaN']],
  [' { ~: a }', { null: 'a' }],
  [' { [a]: b }', { a: 'b' }],
  [' "a\\/b"', 'a/b'],
  ['\n  k: a\n \t\n  l: b', { k: 'a', l: 'b' }],
  [' |\n  \ta', '\ta\n'],
];

/** Forms of a whole file whose `v` is `[1]`. */
const FILES = {
  CRLF: (text) => text.replaceAll('\n', '\r\n'),
  CR: (text) => text.replaceAll('\n', '\r'),
  'a byte order mark': (text) => `\uFEFF${text}`,
  'UTF-16LE': (text) => Buffer.from(`\uFEFF${text}`, 'utf16le'),
  'UTF-16BE': (text) => Buffer.from(`\uFEFF${text}`, 'utf16le').swap16(),
  'no last line end': (text) => text.trimEnd(),
  'all of it indented': (text) => text.replace(/^(?=.)/gm, '  '),
  'empty documents': (text) => `---\n# note\n---\n${text}--- # note\n\n---`,
  'an end mark': (text) => `${text}...\n`,
  'JSON with tabs': (_, name) => json(name, '[\n\t1\n]'),
  'JSON with a key twice': (_, name) => json(name, '2, "v": [1]'),
  'JSON with a last comma': (_, name) => json(name, '[1,]'),
};

/** An older kubectl refuses these. From 1.33, it tries as YAML what fails as JSON. */
const FIRST_MINOR_TO_READ = { 'JSON with a last comma': 33 };

const sample = (name, value) => `apiVersion: example.com/v1\nkind: Sample\nmetadata:\n  name: ${name}\nv:${value}\n`;
const rowOf = ([written, value]) => ({ title: JSON.stringify(written), value, make: (name) => sample(name, written) });
const ROWS = [
  ...VALUES.map(rowOf),
  ...LENIENT.map((each) => ({ ...rowOf(each), lenient: true })),
  ...Object.entries(FILES).map(([title, form]) => ({
    title,
    value: [1],
    make: (name) => form(sample(name, '\n- 1'), name),
  })),
].map((row, at) => ({ ...row, name: `row-${at}` }));
const folder = folderWith(t, Object.fromEntries(ROWS.map(({ name, make }) => [`${name}.yaml`, make(name)])));

t.test('kbguard', async (t) => {
  for (const { title, name, value } of ROWS) {
    const { documents, errors } = await readDocuments([join(folder, `${name}.yaml`)], MANIFEST_FILE_BYTES);
    t.strictSame(errors.length > 0 ? REFUSED : documents[0].value.v, value, title);
    if (value !== REFUSED && !title.startsWith('JSON')) t.ok(documents[0].lineOf(['v']) >= 5, 'and finds its line');
  }
});

t.test('a real kubectl', await needing(['kubectl']), async (t) => {
  const args = ['label', '--local', '-f', folder, '-o', 'jsonpath={@}{"\\n"}', 'a=b'];
  const kubectl = await findProgram('kubectl');
  const { clientVersion } = JSON.parse((await run(kubectl, ['version', '--client', '-o', 'json'])).stdout);
  const { stdout } = await run(kubectl, args);
  const objects = stdout.trim().split('\n').map(JSON.parse);
  const read = new Map(objects.map(({ metadata, v }) => [metadata.name, v]));
  for (const { title, name, value, lenient } of ROWS) {
    const isTooOld = parseInt(clientVersion.minor) < (FIRST_MINOR_TO_READ[title] ?? 0);
    t.strictSame(read.has(name) ? read.get(name) : REFUSED, lenient || isTooOld ? REFUSED : value, title);
  }
});
