import { KEYS, lines, properties, VALUE } from '../workload.js';
import { asInContainer, main, tool } from './java.js';

const KAFKA = {
  version: '3.3.2',
  offered: true,
  source: ['maven', 'org.apache.kafka:kafka_2.13:3.3.2', 'org.slf4j:slf4j-simple:1.7.36'],
};
// The addon's heap, and the collector that Kafka's start script picks.
const KAFKA_JVM = [
  '-XX:MaxRAMPercentage=100',
  '-XX:+UseG1GC',
  '-XX:MaxGCPauseMillis=20',
  '-XX:InitiatingHeapOccupancyPercent=35',
];

/** Formats a node's storage, and gives the arguments that start it. */
async function kafkaNode(trial, roles, ports) {
  const id = roles.includes('controller') ? 1 : 2;
  const listeners = roles.map((role) => `${role.toUpperCase()}://127.0.0.1:${ports[role]}`);
  const settings = properties({
    'node.id': id,
    'process.roles': roles,
    listeners,
    'listener.security.protocol.map': 'BROKER:PLAINTEXT,CONTROLLER:PLAINTEXT',
    ...(roles.includes('broker') && { 'inter.broker.listener.name': 'BROKER' }),
    'controller.listener.names': 'CONTROLLER',
    'controller.quorum.voters': `1@127.0.0.1:${ports.controller}`,
    'log.dirs': `data-${id}`,
    'log.cleaner.dedupe.buffer.size': 134217728,
    'initial.broker.registration.timeout.ms': 300_000,
  });
  const file = trial.write(`node-${id}.properties`, settings);
  await trial.call(
    'java',
    tool(trial, 'kafka.tools.StorageTool', 'format', '-t', 'Zmxvb3JzZmxvb3JzZmxvbw', '-c', file),
  );
  return main(trial, 'kafka.Kafka', file);
}

/** Measures a node with some roles. Another node takes the rest. */
const kafka = (roles, others = []) =>
  async function run(trial) {
    const ports = { broker: await trial.port(), controller: await trial.port() };
    const node = await kafkaNode(trial, roles, ports);
    trial.serve('java', [...asInContainer(trial.limit), ...KAFKA_JVM, ...node]);
    if (others.length > 0) trial.beside('java', ['-Xmx512m', ...(await kafkaNode(trial, others, ports))]);
    await trial.logged(/Kafka Server started/);
    const topic = ['--bootstrap-server', `127.0.0.1:${ports.broker}`, '--topic', 't'];
    const produce = tool(trial, 'kafka.tools.ConsoleProducer', ...topic, '--max-block-ms', 300_000);
    await trial.call('java', produce, { input: lines(() => VALUE) });
    const first = ['--partition', 0, '--offset', 'earliest', '--max-messages', 1];
    return trial.call('java', tool(trial, 'kafka.tools.ConsoleConsumer', ...topic, ...first));
  };

export const kafkaCombined = { ...KAFKA, from: 192, run: kafka(['broker', 'controller']) };
export const kafkaBroker = { ...KAFKA, from: 192, run: kafka(['broker'], ['controller']) };
export const kafkaController = { ...KAFKA, from: 64, run: kafka(['controller'], ['broker']) };

export const zookeeper = {
  version: '3.7.2',
  offered: true,
  source: [
    'maven',
    'org.apache.zookeeper:zookeeper:3.7.2',
    'io.dropwizard.metrics:metrics-core:4.1.12.1',
    'org.xerial.snappy:snappy-java:1.1.10.5',
    'commons-cli:commons-cli:1.4',
  ],
  from: 32,
  async run(trial) {
    const port = await trial.port();
    const settings = { dataDir: 'data', clientPortAddress: '127.0.0.1', clientPort: port, 'admin.enableServer': false };
    const heap = [`-Xms${trial.limit / 2}m`, `-Xmx${trial.limit / 2}m`, '-XX:+UseG1GC', '-XX:NewRatio=2'];
    const file = trial.write('zoo.cfg', properties(settings));
    const server = main(trial, 'org.apache.zookeeper.server.quorum.QuorumPeerMain', file);
    trial.serve('java', [...asInContainer(trial.limit), ...heap, ...server]);
    const client = tool(trial, 'org.apache.zookeeper.ZooKeeperMain', '-server', `127.0.0.1:${port}`);
    await trial.until(() => trial.call('java', [...client, 'ls', '/']));
    return trial.call('java', client, { input: `${lines((key) => `create /${key} ${VALUE}`)}get /1\nquit\n` });
  },
};

export const rabbitmq = {
  version: '3.13.7',
  offered: true,
  source: ['conda', 'rabbitmq-server=3.13.7'],
  from: 64,
  async run(trial) {
    const [port, names] = [await trial.port(), await trial.port()];
    const settings = properties({
      cluster_name: 'floors',
      'listeners.tcp.1': `127.0.0.1:${await trial.port()}`,
      'management.tcp.ip': '127.0.0.1',
      'management.tcp.port': port,
      'prometheus.tcp.ip': '127.0.0.1',
      'prometheus.tcp.port': await trial.port(),
      total_memory_available_override_value: Math.floor(trial.limit * 1024 ** 2 * 0.8),
    });
    // Left to itself, Erlang starts a name server that listens everywhere and outlives it.
    trial.beside('epmd', ['-address', '127.0.0.1', '-port', names]);
    const env = {
      // Keeps it from asking DNS for the machine's name.
      ERL_INETRC: trial.write('inetrc', '{lookup, [file]}.\n{resolv_conf, ""}.\n'),
      ERL_EPMD_PORT: names,
      ERL_EPMD_ADDRESS: '127.0.0.1',
      ERL_FLAGS: '-start_epmd false -kernel inet_dist_use_interface {127,0,0,1}',
      // Its syslog client opens a socket even when it is not used.
      RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS: '+S 1:1 -syslog protocol {rfc3164,udp,[{ip,{127,0,0,1}}]}',
      RABBITMQ_NODENAME: 'floors@localhost',
      RABBITMQ_DIST_PORT: await trial.port(),
      RABBITMQ_CONFIG_FILE: trial.write('rabbitmq.conf', settings),
      RABBITMQ_ENABLED_PLUGINS_FILE: trial.write('plugins', '[rabbitmq_management,rabbitmq_prometheus].'),
      RABBITMQ_MNESIA_BASE: `${trial.folder}/data`,
      RABBITMQ_LOG_BASE: `${trial.folder}/log`,
    };
    trial.serve(`${trial.home}/lib/rabbitmq/sbin/rabbitmq-server`, [], { env });
    const headers = { authorization: `Basic ${btoa('guest:guest')}` };
    const api = (path, json, method = 'POST') => trial.http(port, `/api/${path}`, { json, method, headers });
    await trial.until(() => api('queues/%2F/t', { durable: true }, 'PUT'));
    const message = { properties: {}, routing_key: 't', payload: VALUE, payload_encoding: 'string' };
    for (let left = KEYS.length; left > 0; left--) await api('exchanges/%2F/amq.default/publish', message);
    return api('queues/%2F/t/get', { count: 1, ackmode: 'ack_requeue_false', encoding: 'auto' });
  },
};
