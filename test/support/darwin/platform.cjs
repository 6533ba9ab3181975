// Preloaded, it sends fleetwatch down its darwin code path.
Object.defineProperty(process, 'platform', { value: 'darwin' });
delete process.env.NODE_OPTIONS;
