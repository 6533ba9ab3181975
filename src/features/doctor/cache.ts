import { accessSync, constants, existsSync, readdirSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { counted } from '../../text/counts.ts';
import type { Finding } from './report.ts';

export function cacheFinding(folder: string | undefined): Finding {
  const topic = 'cache';
  if (folder === undefined) return { topic, text: 'off' };
  try {
    accessSync(`${nearestExisting(folder)}/`, constants.W_OK);
    const names = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: 'utf8' }) : [];
    const files = names
      .map((name) => statSync(join(folder, name), { throwIfNoEntry: false }))
      .filter((stats) => stats?.isFile());
    const megabytes = files.reduce((sum, stats) => sum + (stats?.size ?? 0), 0) / 1e6;
    return { topic, text: `${folder}: ${counted(files.length, 'file')}, ${megabytes.toFixed(1)} MB, safe to delete` };
  } catch (error) {
    return {
      topic,
      text: `${folder}: cannot be written (${(error as NodeJS.ErrnoException).code})`,
      advice: 'Each run will read whole transcripts again. Fix its permissions, or set XDG_CACHE_HOME.',
    };
  }
}

function nearestExisting(path: string): string {
  return existsSync(path) ? path : nearestExisting(dirname(path));
}
