// Preloaded into the dashboard: on a signal, writes down the size of its live heap.
process.on('SIGUSR2', () => {
  globalThis.gc();
  require('node:fs').writeFileSync(process.env.HEAP_NOTE, String(process.memoryUsage().heapUsed));
});
