import { once } from 'node:events';
import { connect, createServer } from 'node:net';

/** A network between ssh and a server on loopback: it delays, limits and counts bytes, and can hang or break. */
export async function startRelay(port, { roundTrip = 0, bytesPerSecond = Infinity } = {}) {
  const sockets = new Set();
  const server = createServer({ noDelay: true }, (near) => {
    const far = connect({ port, host: '127.0.0.1', noDelay: true });
    carry(near, far);
    carry(far, near);
  });

  function carry(from, to) {
    const queue = [];
    let freeAt = 0;
    const later = (step) => {
      queue.push(step);
      setTimeout(() => queue.shift()(), Math.max(0, freeAt - performance.now()) + roundTrip / 2);
    };
    sockets.add(from);
    from.on('error', () => {});
    from.on('close', () => later(() => to.destroy()));
    from.on('data', (chunk) => {
      if (relay.isHung) return;
      relay.bytes += chunk.length;
      freeAt = Math.max(freeAt, performance.now()) + (chunk.length / bytesPerSecond) * 1000;
      later(() => to.write(chunk));
    });
  }

  await once(server.listen(0, '127.0.0.1'), 'listening');
  const relay = {
    port: server.address().port,
    bytes: 0,
    isHung: false,
    stop() {
      for (const socket of sockets) socket.destroy();
      server.close();
    },
  };
  return relay;
}
