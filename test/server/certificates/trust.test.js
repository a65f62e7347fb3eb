import { generate } from 'selfsigned';
import t from 'tap';
import { makeCertificates, makeServingPair } from '#src/server/certificates/make-certificates.js';
import { followTrust, reasonToRefuse } from '#src/server/certificates/trust.js';
import { eventually } from '../../support/processes.js';

const DAY = 24 * 3600_000;
const host = 'kbguard.kbguard.svc';
const [ours, other] = await Promise.all([1, 2].map(() => makeCertificates({ hosts: [host, '127.0.0.1'] })));

async function issue(commonName, ca, extensions, notAfterDate) {
  const options = { keyType: 'ec', algorithm: 'sha256', ca, extensions, notAfterDate };
  const made = await generate([{ name: 'commonName', value: commonName }], options);
  return { cert: `${made.cert}\n`, key: made.private };
}
const AUTHORITY = [{ name: 'basicConstraints', cA: true }];
const NAMED = [{ name: 'subjectAltName', altNames: [{ type: 2, value: host }] }];
const root = await issue('root', undefined, AUTHORITY, new Date(Date.now() + 10 * DAY));
const intermediate = await issue('intermediate', root, AUTHORITY);
const chained = await makeServingPair(intermediate, [host]);
const selfSigned = await issue('self', undefined, NAMED);
const client = await issue('client', root, [...NAMED, { name: 'extKeyUsage', clientAuth: true }]);

const expecting = ({ days = 0, ...webhook } = {}) => ({
  webhooks: [{ host, caBundle: ours.ca, ...webhook }],
  now: Date.now() + days * DAY,
});

for (const [title, cert, expected, reason] of [
  ['its own CA', ours.cert, {}],
  ['one of two CAs', ours.cert, { caBundle: other.ca + ours.ca }],
  ['an address', ours.cert, { host: '127.0.0.1' }],
  ['a chain', chained.cert + intermediate.cert, { caBundle: root.cert }],
  ['a certificate that is itself in the bundle', selfSigned.cert, { caBundle: selfSigned.cert }],
  ['a chain without its intermediate', chained.cert, { caBundle: root.cert }, /no CA in caBundle/],
  ['a CA that has expired', chained.cert + intermediate.cert, { caBundle: root.cert, days: 11 }, /no CA in caBundle/],
  ['another CA, though its own is sent along', ours.cert + ours.ca, { caBundle: other.ca }, /no CA in caBundle/],
  ['no bundle', ours.cert, { caBundle: '' }, /caBundle is empty/],
  ['another name', ours.cert, { host: 'guard.kbguard.svc' }, /it is not for guard.kbguard.svc/],
  ['a date ahead', ours.cert, { days: -1 }, /it is not valid until/],
  ['a date gone by', ours.cert, { days: 366 }, /it expired at/],
  ["a client's certificate", client.cert, { caBundle: root.cert }, /not meant for a server/],
]) {
  t.test(title, async (t) => t.match(reasonToRefuse(cert, expecting(expected)) ?? 'trusted', reason ?? /^trusted$/));
}

t.test('each change is logged once, and a failure to ask is no verdict', async (t) => {
  const logs = [];
  const logger = Object.fromEntries(['info', 'warn', 'error'].map((level) => [level, () => logs.push(level)]));
  const stopped = new AbortController();
  t.teardown(() => stopped.abort());
  let answer;
  let polls = 0;
  const expectation = async () => (polls++, answer?.());
  const isTrusted = followTrust({ served: () => ours.cert, expectation, logger, pollMs: 1 }, stopped.signal);
  for (const [next, trusted] of [
    [() => expecting(), true],
    [() => expecting({ caBundle: other.ca }), false],
    [() => Promise.reject(new Error('forbidden')), undefined],
    [() => expecting(), true],
    [() => undefined, undefined],
  ]) {
    [answer, polls] = [next, 0];
    await eventually('some polls', () => polls > 3);
    t.equal(isTrusted(), trusted);
  }
  t.same(logs, ['error', 'warn', 'info']);
});
