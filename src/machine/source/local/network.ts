import { statfsSync } from 'node:fs';
import { dirname } from 'node:path';

/** Linux's magic numbers, from statfs(2), for the file systems that announce no write made by another machine. */
const NETWORK_FILE_SYSTEMS = new Map([
  [0x6969, 'NFS'],
  [0x517b, 'SMB'],
  [0xfe534d42, 'SMB'],
  [0xff534d42, 'SMB'],
  [0x01021997, '9P'],
]);

/** The kind of network file system that a folder is on, or would be on if it existed. */
export function networkFileSystem(folder: string): string | undefined {
  try {
    return NETWORK_FILE_SYSTEMS.get(statfsSync(folder).type);
  } catch {
    return folder === dirname(folder) ? undefined : networkFileSystem(dirname(folder));
  }
}
