/** Inclusive and counted from 1. With no `to`, it runs to the file's end. */
export interface LineRange {
  from: number;
  to?: number;
}
