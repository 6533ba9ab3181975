import type { ReactElement, ReactNode } from 'react';
import { memoised } from '../src/text/memo.ts';
import { span } from '../src/view/line.ts';
import { wrapPassages, type Passage } from '../src/view/wrap.ts';
import { Padded, Rule, StyledText } from './layout.tsx';
import type { Page } from './ui-state.ts';

type PagerProps = { title: string; rows: readonly ReactNode[]; first: number; width: number; height: number };

export function Pager({ title, rows, first, width, height }: PagerProps): ReactElement {
  const shown = rows.slice(first, first + height - 1);
  const note = shown.length < rows.length ? `${first + 1}-${first + shown.length} of ${rows.length}` : '';
  return (
    <>
      <Rule width={width} title={[span(title, 'strong')]} note={note} />
      <Padded>{shown}</Padded>
    </>
  );
}

const textRows = memoised((passages: readonly Passage[], width: number) =>
  wrapPassages(passages, width).map((line, index) => <StyledText key={index} line={line} />),
);

/** `c` copies the whole text, unless `copy` is given. */
export function textPage(title: string, passages: readonly Passage[], copy?: string): Page {
  const text = copy ?? passages.map((passage) => passage.text).join('\n');
  return { title, copy: text, scroll: 0, rows: (width) => textRows(passages, width) };
}
