/** One line of the report. It never holds text from a transcript. */
export interface Finding {
  topic: string;
  text: string;
  /** What to do about it. Only a gap has any. */
  advice?: string;
}

export interface Section {
  title: string;
  findings: Finding[];
}
