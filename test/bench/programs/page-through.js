// The baseline of the time until ready: it pages through lists, parses them and keeps nothing.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { Agent, get } from 'node:https';

const [url, caFile, ...paths] = process.argv.slice(2);
const agent = new Agent({ keepAlive: true, ca: readFileSync(caFile) });

async function pageThrough(path) {
  for (let token = ''; token !== undefined;) {
    const request = get(`${url}${path}&continue=${token}`, { agent, headers: { authorization: 'Bearer admin' } });
    const [response] = await once(request, 'response');
    if (response.statusCode !== 200) throw new Error(`${path}: ${response.statusCode}`);
    const { metadata } = JSON.parse(Buffer.concat(await response.toArray()).toString());
    token = metadata.continue ? encodeURIComponent(metadata.continue) : undefined;
  }
}

await Promise.all(paths.map(pageThrough));
agent.destroy();
