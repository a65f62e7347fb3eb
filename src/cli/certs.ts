import { Command } from 'commander';

const LOOPBACK = ['localhost', '127.0.0.1', '::1'];

const EXAMPLES = `
Examples:
  kbguard certs
  kbguard serve --tls-cert certs/tls.crt --tls-key certs/tls.key --state snapshot.json

  kbguard certs --host kbguard.kbguard.svc --dir webhook-tls

The Helm chart needs none of this: by default its replicas make and renew their own certificate.`;

export function certsCommand(): Command {
  return new Command('certs')
    .description('make a CA and a serving certificate')
    .option('--dir <path>', 'the folder for ca.crt, ca.key, tls.crt and tls.key', 'certs')
    .option(
      '--host <name>',
      `a DNS name or IP address to serve; repeatable (default: ${LOOPBACK.join(', ')})`,
      (host: string, earlier: string[] | undefined) => [...(earlier ?? []), host],
    )
    .option('--force', 'replace those files if they exist')
    .addHelpText('after', EXAMPLES)
    .action(async ({ dir, host: hosts = LOOPBACK, force }: { dir: string; host?: string[]; force?: boolean }) => {
      const { writeCertificates } = await import('../server/certificates/write-certificates.js');
      await writeCertificates(dir, hosts, { force });
      console.error(`Wrote to ${dir}: tls.crt and tls.key for ${hosts.join(', ')}, and their CA, ca.crt and ca.key.`);
    });
}
