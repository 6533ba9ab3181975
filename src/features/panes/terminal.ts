/** The terminal that fleetwatch runs in. */
export interface Terminal {
  env: NodeJS.ProcessEnv;
  write: (text: string) => void;
  /** For a process that has been reading keys. It lasts until the process next listens for them. */
  stopReading?: () => void;
}
