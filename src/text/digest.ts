/** SHA-256, in hex. Node's crypto module is slow to load, and most runs never need it. */
export function digest(text: string): string {
  return process.getBuiltinModule('node:crypto').createHash('sha256').update(text).digest('hex');
}
