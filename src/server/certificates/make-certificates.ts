import { randomBytes } from 'node:crypto';
import { isIP } from 'node:net';
import { generate } from 'selfsigned';
import { expiryOf, type KeyPair } from './key-pair.js';

const DAY_MS = 24 * 3600_000;
const AUTHORITY_DAYS = 3650;
const SERVING_DAYS = 365;
/** Certificates start this long before they are made, since the API server's clock may be behind ours. */
const BACKDATE_MS = 3600_000;

// selfsigned's default is SHA-1, which the API server refuses.
const ALGORITHM = { keyType: 'ec', curve: 'P-256', algorithm: 'sha256' } as const;
const SAN_DNS = 2;
const SAN_IP = 7;

/** In PEM. */
export interface Certificates extends KeyPair {
  ca: string;
  caKey: string;
}

export async function makeAuthority(now = Date.now()): Promise<KeyPair> {
  // Old and new CAs share a bundle during a renewal, and OpenSSL tells them apart by name.
  const name = `kbguard CA ${randomBytes(4).toString('hex')}`;
  const made = await generate([{ name: 'commonName', value: name }], {
    ...ALGORITHM,
    notBeforeDate: new Date(now - BACKDATE_MS),
    notAfterDate: new Date(now + AUTHORITY_DAYS * DAY_MS),
    extensions: [
      { name: 'basicConstraints', cA: true, pathLenConstraint: 0, critical: true },
      { name: 'keyUsage', keyCertSign: true, critical: true },
    ],
  });
  return { cert: `${made.cert}\n`, key: made.private };
}

export async function makeServingPair(authority: KeyPair, hosts: string[], now = Date.now()): Promise<KeyPair> {
  const altNames = hosts.map((host) =>
    isIP(host) ? ({ type: SAN_IP, ip: host } as const) : ({ type: SAN_DNS, value: host } as const),
  );
  const made = await generate([{ name: 'commonName', value: 'kbguard' }], {
    ...ALGORITHM,
    ca: authority,
    notBeforeDate: new Date(now - BACKDATE_MS),
    notAfterDate: new Date(Math.min(now + SERVING_DAYS * DAY_MS, expiryOf(authority.cert).getTime())),
    extensions: [
      { name: 'basicConstraints', cA: false, critical: true },
      { name: 'keyUsage', digitalSignature: true, critical: true },
      { name: 'extKeyUsage', serverAuth: true },
      { name: 'subjectAltName', altNames },
    ],
  });
  return { cert: `${made.cert}\n`, key: made.private };
}

/** A new CA, and a serving certificate from it for these DNS names and IP addresses. */
export async function makeCertificates({ hosts, now }: { hosts: string[]; now?: number }): Promise<Certificates> {
  const authority = await makeAuthority(now);
  return { ca: authority.cert, caKey: authority.key, ...(await makeServingPair(authority, hosts, now)) };
}
