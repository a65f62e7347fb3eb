// The two objects that self-managed certificates live in. Each write names the version that it read.
import { InputError } from '../errors.js';
import type { Connection } from '../state/live/connection.js';
import type { Certificates } from './make-certificates.js';

/** Another writer came first. */
export class Conflict extends Error {}

interface Versioned {
  metadata: { resourceVersion: string };
}
interface Secret extends Versioned {
  data?: Record<string, string>;
}
interface WebhookConfiguration extends Versioned {
  webhooks?: { name: string; clientConfig: { caBundle?: string } }[];
}

const encode = (text: string) => Buffer.from(text).toString('base64');
const decode = (base64 = '') => Buffer.from(base64, 'base64').toString();

function objectAt<T extends Versioned>(connection: Connection, path: string, title: string) {
  function check(verb: string, { status, body }: { status: number; body: unknown }): void {
    if (status === 200) return;
    const reason = (body as { message?: string } | undefined)?.message ?? `HTTP status ${status}`;
    throw new (status === 409 ? Conflict : InputError)(`cannot ${verb} ${title}: ${reason}`);
  }
  return {
    async read(): Promise<T | undefined> {
      const reply = await connection.request('GET', path);
      if (reply.status === 404) return undefined;
      check('read', reply);
      return reply.body as T;
    },
    async patch({ metadata: { resourceVersion } }: T, change: object): Promise<void> {
      const body = { metadata: { resourceVersion }, ...change };
      const type = 'application/strategic-merge-patch+json';
      check('update', await connection.request('PATCH', `${path}?fieldManager=kbguard`, body, type));
    },
  };
}

export interface SecretView {
  stored: Certificates;
  write(certificates: Certificates): Promise<void>;
}

export async function readSecret(
  connection: Connection,
  namespace: string,
  name: string,
): Promise<SecretView | undefined> {
  const path = `/api/v1/namespaces/${encodeURIComponent(namespace)}/secrets/${encodeURIComponent(name)}`;
  const api = objectAt<Secret>(connection, path, `the Secret ${namespace}/${name}`);
  const secret = await api.read();
  if (!secret) return undefined;
  const field = (key: string) => decode(secret.data?.[key]);
  return {
    stored: { ca: field('ca.crt'), caKey: field('ca.key'), cert: field('tls.crt'), key: field('tls.key') },
    write: ({ ca, caKey, cert, key }) =>
      api.patch(secret, {
        data: { 'ca.crt': encode(ca), 'ca.key': encode(caKey), 'tls.crt': encode(cert), 'tls.key': encode(key) },
      }),
  };
}

export interface RegistrationView {
  /** One for each webhook. */
  caBundles: string[];
  write(caBundle: string): Promise<void>;
}

export async function readRegistration(connection: Connection, name: string): Promise<RegistrationView | undefined> {
  const path = `/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/${encodeURIComponent(name)}`;
  const api = objectAt<WebhookConfiguration>(connection, path, `the ValidatingWebhookConfiguration ${name}`);
  const configuration = await api.read();
  if (!configuration) return undefined;
  const { webhooks = [] } = configuration;
  return {
    caBundles: webhooks.map(({ clientConfig }) => decode(clientConfig.caBundle)),
    write: (caBundle) =>
      api.patch(configuration, {
        webhooks: webhooks.map((webhook) => ({ name: webhook.name, clientConfig: { caBundle: encode(caBundle) } })),
      }),
  };
}
