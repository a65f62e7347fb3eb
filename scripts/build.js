// dist/ is the program. It is bundled with its libraries, because loading their hundreds of files would cost a command
// more than its work does. build/ mirrors src/ for the tests to import.
import { chmodSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';

const root = join(import.meta.dirname, '..');
const common = { absWorkingDir: root, platform: 'node', format: 'esm', target: 'node20', logLevel: 'warning' };
const sources = readdirSync(join(root, 'src'), { recursive: true }).filter((file) => file.endsWith('.ts'));

/** The Kubernetes client's kubeconfig code imports its whole generated API, some 70 MiB in memory, for two names. */
const withoutGeneratedApi = {
  name: 'without-generated-api',
  setup({ onLoad }) {
    onLoad({ filter: /client-node.dist.gen.index\.js$/ }, () => ({
      contents: `export { createConfiguration } from './configuration.js';
        export { ServerConfiguration } from './servers.js';`,
    }));
  },
};

/**
 * On Node 20 a literal that starts with a spread, `{ ...a, b }`, gets a new hidden class each time. It takes some 5 µs
 * to build and slows all code that reads it. Spreading nothing first means the same, and avoids that path.
 */
const fastSpreads = {
  name: 'fast-spreads',
  setup({ onLoad }) {
    onLoad({ filter: /\.ts$/ }, ({ path }) => ({
      contents: readFileSync(path, 'utf8').replace(/\{(\s*)\.\.\.(?=[\w(])/g, '{$1...null, ...'),
      loader: 'ts',
    }));
  },
};

for (const folder of ['dist', 'build']) rmSync(join(root, folder), { recursive: true, force: true });
await Promise.all([
  build({
    ...common,
    entryPoints: sources.map((file) => join('src', file)),
    outbase: 'src',
    outdir: 'build',
    plugins: [fastSpreads],
  }),
  build({
    ...common,
    entryPoints: { kbguard: 'src/cli/main.ts' },
    outdir: 'dist',
    bundle: true,
    splitting: true,
    plugins: [fastSpreads, withoutGeneratedApi],
    // node-fetch's unused fallback for URL loads punycode, for which Node 24 prints a warning among the log lines.
    alias: { 'whatwg-url': 'node:url' },
    // The CommonJS libraries require Node's own modules.
    banner: {
      js: "import { createRequire as requireFor } from 'node:module'; const require = requireFor(import.meta.url);",
    },
  }),
]);
chmodSync(join(root, 'dist/kbguard.js'), 0o755);
