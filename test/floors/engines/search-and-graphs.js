import { flags, KEYS, lines, properties, VALUE } from '../workload.js';
import { asInContainer, main } from './java.js';

export const elasticsearch = {
  version: '8.8.2',
  offered: true,
  // The server without most of its modules, so the addon's image takes more.
  source: ['mavenZip', 'org.elasticsearch.distribution.integ-test-zip:elasticsearch:8.8.2'],
  from: 256,
  async run(trial) {
    const port = await trial.port();
    const settings = {
      'network.host': '127.0.0.1',
      'http.port': port,
      'transport.port': await trial.port(),
      'discovery.type': 'single-node',
      'xpack.security.enabled': false,
      'tracing.apm.enabled': false,
      'cluster.routing.allocation.disk.threshold_enabled': false,
    };
    // It writes beside its programs.
    await trial.call('cp', ['-r', `${trial.home}/elasticsearch-8.8.2`, 'server']);
    const env = {
      ES_JAVA_HOME: (await trial.call('sh', ['-c', 'dirname "$(dirname "$(realpath "$(command -v java)")")"'])).trim(),
      ES_JAVA_OPTS: [...asInContainer(trial.limit), `-Des.total_memory_bytes=${trial.limit * 1024 ** 2}`].join(' '),
      ES_TMPDIR: trial.folder,
    };
    const options = Object.entries(settings).map(([name, value]) => `-E${name}=${value}`);
    trial.serve('server/bin/elasticsearch', options, { env });
    await trial.until(() => trial.http(port, '/_cluster/health?wait_for_status=yellow'));
    const body = lines((key) => `{"index":{"_id":"${key}"}}\n{"v":"${VALUE}"}`);
    await trial.http(port, '/t/_bulk', { method: 'POST', body, headers: { 'content-type': 'application/x-ndjson' } });
    return trial.http(port, '/t/_doc/1');
  },
};

export const neo4j = {
  version: '5.26.5',
  offered: true,
  source: ['maven', 'org.neo4j:neo4j:5.26.5'],
  from: 192,
  async run(trial) {
    const port = await trial.port();
    const settings = properties({
      'server.http.listen_address': `127.0.0.1:${port}`,
      'server.bolt.enabled': false,
      'dbms.security.auth_enabled': false,
      'dbms.usage_report.enabled': false,
      // Its image's default. Pages take memory only once they are used.
      'server.memory.pagecache.size': '512M',
    });
    trial.write('neo4j.conf', settings);
    const opened = ['java.nio', 'java.io', 'sun.nio.ch'].map((name) => `--add-opens=java.base/${name}=ALL-UNNAMED`);
    const places = flags({ 'home-dir': trial.folder, 'config-dir': trial.folder });
    const server = main(trial, 'org.neo4j.server.CommunityEntryPoint', ...places);
    trial.serve('java', [...asInContainer(trial.limit), '-XX:+UseG1GC', ...opened, ...server]);
    const cypher = (statement) => trial.http(port, '/db/neo4j/tx/commit', { json: { statements: [{ statement }] } });
    await trial.until(async () => (await cypher('return 1')).includes('"errors":[]'));
    await cypher(`unwind [${KEYS}] as k create (:T { k: k, v: '${VALUE}' })`);
    return cypher('match (t:T { k: 1 }) return t.v');
  },
};
