import { X509Certificate } from 'node:crypto';
import t from 'tap';
import { certificatesIn, faultOf } from '#src/server/certificates/key-pair.js';
import { makeCertificates, makeServingPair } from '#src/server/certificates/make-certificates.js';
import { renewed } from '#src/server/certificates/renewal.js';

const [MINUTE, DAY] = [60_000, 24 * 3600_000];
const host = 'kbguard.kbguard.svc';
const start = Date.parse('2030-01-01');
const EMPTY = { ca: '', caKey: '', cert: '', key: '' };
const sound = await makeCertificates({ hosts: [host], now: start });
const other = await makeCertificates({ hosts: [host], now: start });

/** Also checks that the result can be served, and that another replica would leave it alone. */
async function renew(t, stored, circumstances) {
  const all = { host, now: start, caBundle: '', ...circumstances };
  const result = await renewed({ ...all, stored });
  const leaf = new X509Certificate(result.cert);
  t.equal(faultOf(result), undefined);
  t.ok(leaf.verify(new X509Certificate(result.ca).publicKey) && leaf.checkHost(all.host));
  t.same(await renewed({ ...all, stored: result, caBundle: result.ca, inUse: undefined }), result);
  return result;
}

t.test('leaves sound certificates alone', async (t) => {
  t.same(await renew(t, sound, { now: start + 240 * DAY }), sound);
  t.same(await renew(t, sound, { caBundle: other.ca }), sound, 'and does not take up a foreign caBundle');
});

for (const [title, stored, circumstances] of [
  ['has a third of its life left', sound, { now: start + 245 * DAY }],
  ['has expired', sound, { now: start + 400 * DAY }],
  [
    'is dated ahead',
    { ...sound, ...(await makeServingPair({ cert: sound.ca, key: sound.caKey }, [host], start + DAY)) },
  ],
  ['is for another Service', sound, { host: 'renamed.kbguard.svc' }],
  ['is damaged', { ...sound, cert: sound.cert.slice(0, 90) }],
  ['has lost its key', { ...sound, key: other.key }],
  ['is from another CA', { ...sound, cert: other.cert, key: other.key }],
]) {
  t.test(`keeps the CA and replaces a certificate that ${title}`, async (t) => {
    const result = await renew(t, stored, circumstances);
    t.not(result.cert, stored.cert);
    t.same([result.ca, result.caKey], [sound.ca, sound.caKey]);
  });
}

for (const [title, stored, circumstances] of [
  ['it has a third of its life left', sound, { now: start + 2450 * DAY }],
  ['it is dated ahead', sound, { now: start - DAY }],
  ['its key is lost', { ...sound, caKey: 'junk' }],
  ['the Secret is wiped', EMPTY, { caBundle: sound.ca }],
  ['caBundle is wiped too', EMPTY, { inUse: { authority: sound.ca, since: start - DAY } }],
]) {
  t.test(`makes a new CA and still trusts the old one when ${title}`, async (t) => {
    const result = await renew(t, stored, circumstances);
    t.same(certificatesIn(result.ca).slice(1).map(String), [sound.ca]);
  });
}

t.test('drops the old CA after an hour of serving from the new one', async (t) => {
  const stored = { ...sound, ca: sound.ca + other.ca };
  const after = async (minutes, authority) =>
    (await renew(t, stored, { now: start + minutes * MINUTE, inUse: { authority, since: start } })).ca;
  t.equal(await after(59, sound.ca), stored.ca);
  t.equal(await after(61, sound.ca), sound.ca);
  t.equal(await after(61, other.ca), stored.ca, 'but never while it is in use');
});

t.test('the bundle stays small however often the Secret is wiped', async (t) => {
  let caBundle = '';
  for (let wipe = 0; wipe < 8; wipe++) caBundle = (await renewed({ stored: EMPTY, caBundle, host, now: start })).ca;
  t.equal(certificatesIn(caBundle).length, 5);
});
