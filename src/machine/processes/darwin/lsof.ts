export interface OpenFile {
  pid: number;
  fd: string;
  inode?: string;
  path?: string;
}

/** It looks up no host or port names, and prints fields for a program to read. */
export function lsofCommand(...selection: string[]): string[] {
  return ['/usr/sbin/lsof', '-n', '-P', '-w', '-F', 'pfin', ...selection];
}

/** Each line is one field, named by its first letter. `p` opens a process, and `f` one of its files. */
export function parseOpenFiles(output: string): OpenFile[] {
  const files: OpenFile[] = [];
  let pid = 0;
  for (const line of output.split('\n')) {
    const value = line.slice(1);
    const file = files.at(-1);
    if (line.startsWith('p')) pid = Number(value);
    else if (line.startsWith('f')) files.push({ pid, fd: value });
    else if (line.startsWith('i') && file) file.inode = value;
    else if (line.startsWith('n/') && file) file.path = value;
  }
  return files;
}
