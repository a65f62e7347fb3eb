import { once } from 'node:events';
import { connect, createServer } from 'node:net';

/** Forwards a loopback port to another, and can fail as a network does. */
export async function startTcpProxy(targetPort) {
  const sockets = new Set();
  let stalled = false;
  const track = (socket) => {
    sockets.add(socket);
    return socket.on('error', () => {}).on('close', () => sockets.delete(socket));
  };
  const server = createServer((client) => {
    track(client);
    if (stalled) return;
    const upstream = track(connect(targetPort, '127.0.0.1'));
    client.pipe(upstream).pipe(client);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const cut = () => sockets.forEach((socket) => socket.destroy());
  return {
    port: server.address().port,
    /** Connections stay open, old and new, but carry nothing. */
    stall() {
      stalled = true;
      sockets.forEach((socket) => socket.unpipe());
    },
    /** Drops every connection, and forwards new ones. */
    reset() {
      stalled = false;
      cut();
    },
    stop() {
      server.close();
      cut();
    },
  };
}
