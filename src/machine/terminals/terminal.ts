export interface Pane {
  /** The tmux server's socket. */
  socket: string;
  /** Such as `%3`. */
  id: string;
  /** Such as `pay:2.1`. */
  address: string;
  windowName: string;
  tty: string;
  title: string;
  /** The values of the pane options that the inspector was told to read. */
  options: Readonly<Record<string, string>>;
}
