// The baseline of every review: Fastify over HTTPS, admitting whatever it is sent.
import { readFileSync } from 'node:fs';
import Fastify from 'fastify';

const [cert, key] = process.argv.slice(2).map((file) => readFileSync(file));
const app = Fastify({ https: { cert, key } });
app.post('/validate', async ({ body: { apiVersion, kind, request } }) => ({
  apiVersion,
  kind,
  response: { uid: request.uid, allowed: true },
}));
console.log(await app.listen({ host: '127.0.0.1', port: 0 }));
