import { flags, KEYS, lines, VALUE } from '../workload.js';

const REDIS = { version: '7.2.4', offered: true, source: ['conda', 'redis-server=7.2.4'], from: 4 };

async function throughRedisClient(trial, port, commands) {
  const send = (input) => trial.call('redis-cli', ['-h', '127.0.0.1', '-p', port], { input });
  await trial.until(async () => (await send('ping')).includes('PONG'));
  return send(commands);
}

export const redis = {
  ...REDIS,
  async run(trial) {
    const port = await trial.port();
    const maxmemory = Math.floor(trial.limit * 1024 ** 2 * 0.8);
    const settings = `bind 127.0.0.1\nport ${port}\nappendonly yes\nio-threads 4\nmaxmemory ${maxmemory}`;
    trial.serve('redis-server', [trial.write('redis.conf', settings)]);
    return throughRedisClient(trial, port, `${lines((key) => `set ${key} ${VALUE}`)}get 1`);
  },
};

export const sentinel = {
  ...REDIS,
  holdsNoData: true,
  async run(trial) {
    const [port, watched] = [await trial.port(), await trial.port()];
    trial.beside('redis-server', ['--bind', '127.0.0.1', '--port', watched]);
    const settings = `bind 127.0.0.1\nport ${port}\nsentinel monitor main 127.0.0.1 ${watched} 1`;
    trial.serve('redis-server', [trial.write('sentinel.conf', settings), '--sentinel']);
    return trial.until(async () => /status=ok/.test(await throughRedisClient(trial, port, 'info sentinel')));
  },
};

export const mongodb = {
  version: '4.2.15',
  offered: true,
  source: ['conda', 'mongodb=4.2.15'],
  from: 32,
  async run(trial) {
    const port = await trial.port();
    // The smallest cache, which the server picks by itself in a container of up to 1.5Gi.
    const settings = { wiredTigerCacheSizeGB: 0.25, replSet: 'main', enableFreeMonitoring: 'off' };
    trial.serve('mongod', ['--nounixsocket', ...flags({ bind_ip: '127.0.0.1', port, dbpath: '.', ...settings })]);
    const shell = (script) => trial.call('mongo', ['--quiet', `127.0.0.1:${port}/d`, '--eval', script]);
    await trial.until(() => shell(`rs.initiate({ _id: 'main', members: [{ _id: 0, host: '127.0.0.1:${port}' }] })`));
    await trial.until(() => shell('assert(db.isMaster().ismaster)'));
    return shell(`[${KEYS}].forEach((k) => db.t.insertOne({ k, v: '${VALUE}' })); db.t.findOne({ k: 1 }).v`);
  },
};

export const etcd = {
  version: '3.4.16',
  offered: false,
  source: ['conda', 'etcd=3.4.16'],
  from: 4,
  async run(trial) {
    const [client, peer] = [`http://127.0.0.1:${await trial.port()}`, `http://127.0.0.1:${await trial.port()}`];
    trial.serve(
      'etcd',
      flags({
        'listen-client-urls': client,
        'advertise-client-urls': client,
        'listen-peer-urls': peer,
        'initial-advertise-peer-urls': peer,
        'initial-cluster': `default=${peer}`,
      }),
    );
    const send = (args, input) =>
      trial.call('etcdctl', [`--endpoints=${client}`, '--command-timeout=60s', ...args], { input });
    await trial.until(() => send(['endpoint', 'health']));
    await send(['txn'], `\n${lines((key) => `put ${key} ${VALUE}`)}\n\n`);
    return send(['get', '1']);
  },
};

export const minio = {
  version: '2024.2.6',
  offered: false,
  source: ['conda', 'minio-server=2024.02.06.21.36.22'],
  from: 32,
  async run(trial) {
    const port = await trial.port();
    const [user, password] = ['floors', crypto.randomUUID()];
    const quiet = { MINIO_UPDATE: 'off', MINIO_BROWSER: 'off', MINIO_CALLHOME_ENABLE: 'off' };
    const env = { ...quiet, MINIO_ROOT_USER: user, MINIO_ROOT_PASSWORD: password };
    trial.serve('minio', ['server', `--address=127.0.0.1:${port}`, 'data'], { env });
    const signed = ['--aws-sigv4', 'aws:amz:us-east-1:s3', '-u', `${user}:${password}`];
    const s3 = (path, ...args) =>
      trial.call('curl', [
        '-fsS',
        ...signed,
        '-Hx-amz-content-sha256:UNSIGNED-PAYLOAD',
        ...args,
        `http://127.0.0.1:${port}/${path}`,
      ]);
    await trial.until(() => s3('bucket', '-XPUT'));
    await s3(`bucket/[1-${KEYS.length}]`, '-XPUT', '--data-binary', VALUE);
    return s3('bucket/1');
  },
};

export const influxdb = {
  version: '1.6.7',
  offered: false,
  source: ['debian', 'influxdb'],
  from: 4,
  async run(trial) {
    const port = await trial.port();
    const config = `reporting-enabled = false
      reporting-disabled = true
      bind-address = "127.0.0.1:${await trial.port()}"
      [meta]
      dir = "meta"
      [data]
      dir = "data"
      wal-dir = "wal"
      [http]
      bind-address = "127.0.0.1:${port}"`;
    trial.serve('influxd', ['-config', trial.write('influxdb.conf', config)]);
    const query = (q) => trial.http(port, `/query?${new URLSearchParams({ db: 'd', q })}`, { method: 'POST' });
    await trial.until(() => query('create database d'));
    await trial.http(port, '/write?db=d', { method: 'POST', body: lines((key) => `t,k=${key} v="${VALUE}"`) });
    return query("select v from t where k = '1'");
  },
};

export const victoriaMetrics = {
  version: '1.79.5',
  offered: false,
  source: ['debian', 'victoria-metrics'],
  from: 6,
  async run(trial) {
    const port = await trial.port();
    // In a container it allows its caches 60% of the limit.
    const settings = { 'memory.allowedBytes': Math.floor(trial.limit * 1024 ** 2 * 0.6), storageDataPath: 'data' };
    trial.serve('victoria-metrics', flags({ httpListenAddr: `127.0.0.1:${port}`, ...settings }));
    await trial.until(() => trial.http(port, '/health'));
    const body = lines((key) => `t{k="${key}",v="${VALUE}"} 1`);
    await trial.http(port, '/api/v1/import/prometheus', { method: 'POST', body });
    return trial.until(async () => (await trial.http(port, '/api/v1/export?match[]=t')) || false);
  },
};
