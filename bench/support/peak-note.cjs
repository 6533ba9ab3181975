// Loaded into the command with --require: says at its exit how much memory it held at most, its worker threads included.
if (require('node:worker_threads').isMainThread)
  process.on('exit', () => require('node:fs').writeSync(2, `peak ${process.resourceUsage().maxRSS * 1024}\n`));
