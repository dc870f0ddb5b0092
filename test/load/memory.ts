// Reads the Worker's memory through workerd's inspector.
import { fetch } from 'miniflare';

export async function memoryMeter(inspector) {
  const targets = await (await fetch(`http://${inspector.host}/json`)).json();
  const { pathname } = new URL(targets.find(({ id }) => id.endsWith('contextfold')).webSocketDebuggerUrl);
  const { webSocket: socket } = await fetch(`http://${inspector.host}${pathname}`, {
    headers: { upgrade: 'websocket' },
  });
  socket.accept();
  const waiting = new Map();
  let lastId = 0;
  socket.addEventListener('message', ({ data }) => {
    const { id, result } = JSON.parse(data);
    waiting.get(id)?.(result);
  });
  const ask = (method) =>
    new Promise((resolve) => {
      waiting.set(++lastId, resolve);
      socket.send(JSON.stringify({ id: lastId, method }));
    });

  return {
    /** MiB of heap and buffers that are still reachable. */
    async held() {
      await ask('HeapProfiler.takeHeapSnapshot');
      const usage = await ask('Runtime.getHeapUsage');
      return (usage.usedSize + usage.backingStorageSize) / 2 ** 20;
    },
    close: () => socket.close(),
  };
}
