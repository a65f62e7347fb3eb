// The least that any search of a repository costs: it lists each folder, and reads each YAML and JSON file.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

function bytesUnder(folder) {
  let bytes = 0;
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    if (entry.isDirectory()) bytes += bytesUnder(join(folder, entry.name));
    else if (/\.(?:ya?ml|json)$/.test(entry.name)) bytes += readFileSync(join(folder, entry.name)).length;
  }
  return bytes;
}

const since = performance.now();
const bytes = bytesUnder(process.argv[2]);
console.log(JSON.stringify({ bytes, ms: performance.now() - since }));
