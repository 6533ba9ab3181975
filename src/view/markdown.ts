// An agent's Markdown as styled lines. Only the marks go: every word stays, a link's address and any HTML included.
import { lexer, type MarkedToken, type Token, type Tokens } from 'marked';
import { clean } from '../text/clean.ts';
import { faint, fit, gap, joined, span, widthOf, type Line, type Style } from './line.ts';
import { sum } from './window.ts';
import { wrap, wrapLine } from './wrap.ts';

/** The parser takes time by the square of the length on some texts, so a longer one is shown as it was written. */
const MAX_MARKDOWN_CHARS = 10_000;
/** Lists and quotes that nest so deeply as to leave less than this are shown as they were written. */
const MIN_NESTED_WIDTH = 12;

export function markdownLines(text: string, width: number): Line[] {
  try {
    if (text.length <= MAX_MARKDOWN_CHARS) return blocks(lexer(clean(text)), width);
  } catch {
    // The parser recurses, and thousands of nested marks overflow its stack.
  }
  return wrap(text, width);
}

const blocks = (tokens: readonly Token[], width: number): Line[] =>
  (tokens as MarkedToken[]).flatMap((token) => block(token, width));

function block(token: MarkedToken, width: number): Line[] {
  if (token.type === 'space') return /\n.*\n/.test(token.raw) ? [[]] : [];
  if (token.type === 'checkbox') return [];
  const asWritten = (): Line[] => wrap(token.raw.trimEnd(), width);
  if (width < MIN_NESTED_WIDTH) return asWritten();
  switch (token.type) {
    case 'heading':
      return paragraph(token.tokens, width, 'strong');
    case 'paragraph':
    case 'text':
      return paragraph(token.tokens ?? [token], width, 'plain');
    case 'code':
      return wrap(token.text, width - 2, { style: 'code', hangs: true }).map((line) => [gap(2), ...line]);
    case 'blockquote':
      return blocks(token.tokens, width - 2).map((line) => [faint('│ '), ...line]);
    case 'list':
      return token.items.flatMap((item, index) =>
        listItem(item, token.ordered ? `${Number(token.start) + index}.` : '•', width),
      );
    case 'table':
      return table(token, width);
    case 'hr':
      return [[faint('─'.repeat(Math.min(width, 40)))]];
    default:
      return asWritten();
  }
}

function listItem({ tokens, task, checked }: Tokens.ListItem, bullet: string, width: number): Line[] {
  const mark = span(`${task ? (checked ? '■' : '□') : bullet} `);
  const [first = [], ...rest] = blocks(tokens, width - mark.width);
  return [[mark, ...first], ...rest.map((line) => [gap(mark.width), ...line])];
}

/** A table that does not fit is given row by row, with each cell after its column's name. */
function table({ header, rows }: Tokens.Table, width: number): Line[] {
  const heads = header.map(({ tokens }) => inline(tokens, 'strong'));
  const body = rows.map((row) => row.map(({ tokens }) => inline(tokens, 'plain')));
  const widths = heads.map((head, column) => Math.max(widthOf(head), ...body.map((row) => widthOf(row[column] ?? []))));
  if (sum(widths) + 2 * (widths.length - 1) <= width)
    return [heads, ...body].map((row) =>
      joined(
        row.map((cell, column) => fit(cell, widths[column] ?? 0)),
        gap(2),
      ),
    );
  const named = (cell: Line, column: number): Line => [...(heads[column] ?? []), span(': '), ...cell];
  return body.flatMap((row) => wrapLine(joined(row.map(named), faint(' · ')), width));
}

/** Agents mean their line breaks, so each is kept. */
function paragraph(tokens: readonly Token[], width: number, style: Style): Line[] {
  const lines: Line[] = [[]];
  for (const piece of pieces(tokens, style)) {
    const [same = '', ...later] = piece.text.split('\n');
    lines.push([...(lines.pop() ?? []), span(same, piece.style)], ...later.map((text) => [span(text, piece.style)]));
  }
  return lines.flatMap((line) => wrapLine(line, width));
}

const inline = (tokens: readonly Token[], style: Style): Line =>
  pieces(tokens, style).map((piece) => span(piece.text, piece.style));

function pieces(tokens: readonly Token[], style: Style): { text: string; style: Style }[] {
  return (tokens as MarkedToken[]).flatMap((token) => {
    switch (token.type) {
      case 'strong':
        return pieces(token.tokens, 'strong');
      case 'em':
        return pieces(token.tokens, 'emphasis');
      case 'codespan':
        return { text: token.text, style: 'code' };
      case 'link':
        return [
          ...pieces(token.tokens, style),
          ...(token.href.endsWith(token.text) ? [] : [{ text: ` (${token.href})`, style }]),
        ];
      case 'br':
        return { text: '\n', style };
      case 'checkbox':
        return [];
      case 'escape':
        return { text: token.text, style };
      default:
        return { text: token.raw, style };
    }
  });
}
