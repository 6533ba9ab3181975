const REASONS = new Map([
  ['ENOENT', 'no such file'],
  ['ENOTDIR', 'no such file'],
  ['ELOOP', 'no such file'],
  ['EACCES', 'permission denied'],
  ['EPERM', 'permission denied'],
  ['EISDIR', 'not a regular file'],
]);

/** Why a file cannot be read, in the same words on every `Source`. */
export function unreadable(code = 'EIO'): Error {
  return Object.assign(new Error(REASONS.get(code) ?? `read failed (${code})`), { code });
}
