/** All that the program takes from its process. main.ts gathers it, so that no other code reads a global. */
export interface ProcessIo {
  stdin: NodeJS.ReadStream;
  stdout: NodeJS.WriteStream;
  stderr: NodeJS.WriteStream;
  env: Readonly<Record<string, string | undefined>>;
  home: string;
  now: () => number;
  /** The bundle that worker threads run. */
  workerScript?: string;
  /** Resolves on the next SIGINT, SIGTERM or SIGHUP, which then no longer ends the process by itself. */
  interrupted: () => Promise<NodeJS.Signals>;
}
