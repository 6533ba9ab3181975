// Starts a scan's worker thread.
import { codeFromBuild, runBundle } from './bundle.ts';

runBundle('scan', codeFromBuild('scan', 'whole'));
