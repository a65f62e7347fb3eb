// What the shared Secret should hold. Replicas come to the same answer, so whichever writes first is right for all.
import { X509Certificate } from 'node:crypto';
import { certificatesIn, faultOf, type KeyPair } from './key-pair.js';
import { makeAuthority, makeServingPair, type Certificates } from './make-certificates.js';

/** How long older CAs stay trusted beside a new one. Replicas move over in seconds. */
const OVERLAP_MS = 3600_000;
/** Bounds the bundle when something keeps wiping the Secret. */
const MOST_OLDER_AUTHORITIES = 4;

interface Circumstances {
  /** Empty strings where the Secret has nothing. `ca` is a bundle, and `caKey` is the key of its first CA. */
  stored: Certificates;
  /** What the API server trusts now. Other replicas may be serving certificates from any of these. */
  caBundle: string;
  /** The CA of the certificate that this replica is serving, and since when. */
  inUse?: { authority: string; since: number };
  host: string;
  /** By the API server's clock. */
  now: number;
}

/** With a third of its life left, so that months of failed renewals do no harm; or if a wrong clock dated it ahead. */
function isDue(cert: string, now: number): boolean {
  const { validFrom, validTo } = new X509Certificate(cert);
  const [from, to] = [Date.parse(validFrom), Date.parse(validTo)];
  return now < from || to - now < (to - from) / 3;
}

function storedAuthority({ ca, caKey }: Certificates, now: number): KeyPair | undefined {
  const [first] = certificatesIn(ca);
  if (!first?.ca) return undefined;
  const pair = { cert: first.toString(), key: caKey };
  // selfsigned signs with a key of the same type as the one it makes.
  const canSign = !faultOf(pair) && first.publicKey.asymmetricKeyType === 'ec';
  return canSign && !isDue(pair.cert, now) ? pair : undefined;
}

function storedServingPair({ stored, host, now }: Circumstances, authority: KeyPair): KeyPair | undefined {
  const pair = { cert: stored.cert, key: stored.key };
  if (faultOf(pair) || isDue(pair.cert, now)) return undefined;
  const leaf = new X509Certificate(pair.cert);
  const fits = leaf.verify(new X509Certificate(authority.cert).publicKey) && leaf.checkHost(host, { subject: 'never' });
  return fits ? pair : undefined;
}

function bundleFor({ cert: signer }: KeyPair, isNew: boolean, { stored, caBundle, inUse, now }: Circumstances): string {
  if (inUse?.authority === signer && now - inUse.since > OVERLAP_MS) return signer;
  const known = certificatesIn(isNew ? `${stored.ca}\n${caBundle}` : stored.ca);
  const unexpired = [...new Set(known.filter(({ validTo }) => Date.parse(validTo) > now).map(String))];
  const others = isNew ? unexpired.slice(0, MOST_OLDER_AUTHORITIES) : unexpired;
  return [...new Set([signer, ...others, inUse?.authority ?? signer])].join('');
}

/** What is stored, with anything that is missing, damaged or due made anew. */
export async function renewed(circumstances: Circumstances): Promise<Certificates> {
  const { stored, host, now } = circumstances;
  const kept = storedAuthority(stored, now);
  const authority = kept ?? (await makeAuthority(now));
  const pair = storedServingPair(circumstances, authority) ?? (await makeServingPair(authority, [host], now));
  return { ca: bundleFor(authority, !kept, circumstances), caKey: authority.key, ...pair };
}
