import type { Step, RecordSummary } from './steps.ts';

/** One way to write one record. Each function gives the text to print. */
export interface ExportFormat {
  step(step: Step): string;
  end(summary: RecordSummary): string;
}

export interface ExportWriter {
  steps(steps: readonly Step[]): Promise<void>;
  end(summary: RecordSummary): Promise<void>;
}

/** Each write waits for `print`, so that a slow reader slows the whole export rather than filling memory. */
export async function openWriter(
  format: ExportFormat,
  masks: boolean,
  print: (text: string) => Promise<void>,
): Promise<ExportWriter> {
  const mask = masks
    ? (await import('../../text/mask.ts')).maskSecrets
    : <Value>(value: Value) => Promise.resolve(value);
  return {
    async steps(steps) {
      for (const step of steps) await print(format.step(await mask(step)));
    },
    end: async (summary) => print(format.end(await mask(summary))),
  };
}
