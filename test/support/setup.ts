import fc from 'fast-check';
import '../../src/cli/polyfills.ts';

fc.configureGlobal({ seed: 20_261_225 });
process.env.FLEETWATCH_RETHROW = '1';
