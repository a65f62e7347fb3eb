import { createPrivateKey, X509Certificate } from 'node:crypto';

/** A certificate, perhaps followed by its chain, and its private key, in PEM. */
export interface KeyPair {
  cert: string;
  key: string;
}

const PEM_CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----/g;

function unlessItThrows<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** The certificates that can be read from PEM text, in order. */
export function certificatesIn(pem: string): X509Certificate[] {
  return (pem.match(PEM_CERTIFICATE) ?? []).flatMap((block) => unlessItThrows(() => new X509Certificate(block)) ?? []);
}

export function expiryOf(cert: string): Date {
  return new Date(new X509Certificate(cert).validTo);
}

/** What is wrong with a certificate's dates, as the end of a sentence about it. */
export function validityProblem({ validFrom, validTo }: X509Certificate, now: number): string | undefined {
  if (now < Date.parse(validFrom)) return `is not valid until ${new Date(validFrom).toISOString()}`;
  return now > Date.parse(validTo) ? `expired at ${new Date(validTo).toISOString()}` : undefined;
}

/** Why a pair cannot be used, and which half is to blame. */
export function faultOf({ cert, key }: KeyPair): { part: keyof KeyPair; problem: string } | undefined {
  const chain = certificatesIn(cert);
  if (!chain[0]) return { part: 'cert', problem: 'holds no whole PEM certificate' };
  if (chain.length < cert.split('-----BEGIN CERTIFICATE').length - 1) {
    return { part: 'cert', problem: 'holds a certificate that is cut short or damaged' };
  }
  const privateKey = unlessItThrows(() => createPrivateKey(key));
  if (!privateKey) return { part: 'key', problem: 'holds no whole, unencrypted PEM private key' };
  if (!chain[0].checkPrivateKey(privateKey)) return { part: 'key', problem: "is not the certificate's key" };
  return undefined;
}
