import { flags, lines, SQL, VALUE } from '../workload.js';

const MIB = 1024 ** 2;

async function throughMysqlClient(trial, client, port) {
  const sql = (input) => trial.call(client, ['--no-defaults', '-h127.0.0.1', `-P${port}`, '-uroot'], { input });
  await trial.until(() => sql('select 1;'));
  return sql(`create database d; use d; ${SQL}`);
}

const mysqlPlaces = ({ folder }, port) =>
  flags({ datadir: `${folder}/data`, socket: `${folder}/socket`, 'bind-address': '127.0.0.1', port });

export const mysql = {
  version: '8.0.33',
  offered: true,
  source: ['conda', 'mysql-server=8.0.33', 'mysql-client=8.0.33'],
  from: 96,
  async run(trial) {
    const port = await trial.port();
    const bytesPerConnection = 1568 * 1024;
    const settings = flags({
      innodb_buffer_pool_size: '128M',
      innodb_log_buffer_size: '8M',
      key_buffer_size: '16M',
      max_connections: Math.floor((trial.limit * MIB) / 4 / bytesPerConnection),
      performance_schema: 'OFF',
      mysqlx: 0,
      open_files_limit: 1048576,
      table_open_cache: 4000,
      innodb_open_files: 4000,
      innodb_doublewrite_pages: 32,
      innodb_flush_method: 'O_DIRECT',
      innodb_purge_threads: 1,
      gtid_mode: 'ON',
      enforce_gtid_consistency: 'ON',
    });
    const options = ['--no-defaults', ...mysqlPlaces(trial, port), ...settings];
    await trial.prepare('mysqld', [...options, '--initialize-insecure']);
    trial.serve('mysqld', options);
    return throughMysqlClient(trial, 'mysql', port);
  },
};

export const mariadb = {
  version: '10.11.19',
  offered: false,
  source: ['debian', 'mariadb-server-core', 'mariadb-client-core', 'mariadb-server'],
  from: 48,
  async run(trial) {
    const port = await trial.port();
    const options = ['--no-defaults', `--basedir=${trial.home}/usr`, ...mysqlPlaces(trial, port)];
    await trial.prepare('mariadb-install-db', [...options, '--auth-root-authentication-method=normal', '--force']);
    trial.serve('mariadbd', options);
    return throughMysqlClient(trial, 'mariadb', port);
  },
};

export const postgresql = {
  version: '14.23',
  offered: true,
  source: ['conda', 'postgresql=14.23'],
  from: 16,
  async run(trial) {
    const port = await trial.port();
    const settings = flags({
      listen_addresses: '127.0.0.1',
      port,
      unix_socket_directories: trial.folder,
      shared_buffers: `${trial.limit / 4}MB`,
      // Patroni takes its default of 100 in place of a number under 25.
      max_connections: trial.limit * MIB < 25 * 9531392 ? 100 : Math.floor((trial.limit * MIB) / 9531392),
      superuser_reserved_connections: 20,
      max_prepared_transactions: 100,
      max_wal_senders: 64,
      wal_buffers: '16MB',
    });
    await trial.prepare('initdb', ['--no-sync', '--username=floors', 'data']);
    // After SIGKILL its shared memory would stay behind.
    trial.serve('postgres', ['-D', 'data', ...settings], { killSignal: 'SIGQUIT' });
    const sql = (input) => trial.call('psql', ['-h127.0.0.1', `-p${port}`, '-Ufloors', 'postgres'], { input });
    await trial.until(() => sql('select 1;'));
    return sql(SQL);
  },
};

export const clickhouse = {
  version: '18.16.1',
  offered: false,
  source: ['debian', 'clickhouse-server'],
  from: 8,
  async run(trial) {
    const port = await trial.port();
    const config = trial.write(
      'config.xml',
      `<yandex>
        <listen_host>127.0.0.1</listen_host><http_port>${port}</http_port>
        <path>${trial.folder}/data/</path><mark_cache_size>5368709120</mark_cache_size>
        <logger><console>1</console></logger>
        <users_config>${trial.home}/etc/clickhouse-server/users.xml</users_config>
      </yandex>`,
    );
    trial.serve('clickhouse-server', [`--config-file=${config}`]);
    const sql = (body) => trial.http(port, '/', { method: 'POST', body });
    await trial.until(() => sql('select 1'));
    await sql('create table t (k Int32, v String) engine = MergeTree order by k');
    await sql(`insert into t format CSV\n${lines((key) => `${key},${VALUE}`)}`);
    return sql('select v from t where k = 1');
  },
};
