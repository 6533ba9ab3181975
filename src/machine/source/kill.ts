/**
 * Defines `fw_kill PID` for `sh`, which also kills what that process started: a hung `git` below a `sh -c` would stay for
 * good. A command has no process group of its own, since a shell with no terminal cannot make one.
 */
export const KILL_FUNCTIONS = `
fw_family() { for fw_pid do echo $fw_pid; fw_family $(cat /proc/$fw_pid/task/*/children || pgrep -P $fw_pid); done; }
fw_kill() { kill -s KILL $(fw_family $1); }`;
