// Copilot keeps its todo list in an SQLite table, which `sideFacts` reads. For a transcript with no database beside it,
// this follows the model's simple statements on literal values, and leaves the list alone for any other. None is run.
import type { SessionEvent } from '../../../session/events.ts';
import { todoStatus } from '../../shared/actions.ts';
import { keepLatest } from '../../shared/latest.ts';
import type { TodoRow } from './state.ts';

/** More than a session keeps, so that a longer list is seen to be cut. */
const MAX_TODOS = 1000;
const LITERAL_OR_COMMENT = /'[^']*(?:''[^']*)*'|"[^"]*"|--.*/g;
const FUNCTION_CALL = /\b(?:date|datetime|strftime)\([^()]*\)/g;
// These match a statement in lower case, in which each literal has become `$` and its number.
const INSERT =
  /^(?:insert(?: or (\w+))?|replace) into todos ?\(([^()]*)\) ?values(.*?)(?: on conflict.*? do (nothing|update set .*))?$/;
const UPDATE = /^update todos set (.*?)(?: where (.*))?$/;
const DELETE = /^delete from todos(?: where (.*))?$/;
const CONDITION = /^(id|title|status) ?(=|!=|<>|in|not in) ?\(?([$\d, ]+)\)?$/;

type Literal = (word: string | undefined) => string | undefined;

export function applySql(query: string, rows: TodoRow[]): SessionEvent[] {
  const literals: string[] = [];
  const outline = query.replace(LITERAL_OR_COMMENT, (text) =>
    text.startsWith('--') ? '' : `$${literals.push(text.slice(1, -1).replaceAll("''", "'")) - 1}`,
  );
  const literal: Literal = (word = '') =>
    word.trim().startsWith('$') ? literals[Number(word.trim().slice(1))] : word.trim();
  const statements = outline.toLowerCase().replace(FUNCTION_CALL, 'now').replace(/\s+/g, ' ').split(';');
  const applied = statements.filter((statement) => apply(statement.trim(), rows, literal));
  if (applied.length === 0) return [];
  return [
    {
      kind: 'plan',
      todos: rows.map(({ id, title, status }) => ({ text: title ?? id ?? '', status: todoStatus(status) })),
    },
  ];
}

function apply(statement: string, rows: TodoRow[], literal: Literal): boolean {
  const [, onConflict, columns, tuples, upsert] = INSERT.exec(statement) ?? [];
  if (columns !== undefined && tuples !== undefined) {
    for (const [, tuple = ''] of tuples.matchAll(/\(([^()]*)\)/g)) {
      const values = tuple.split(',');
      const row = rowOf(
        columns.split(',').map((column, at) => [column, values[at]]),
        literal,
      );
      const existing = rows.find(({ id }) => id === row.id);
      if (!existing) keepLatest(rows, row, MAX_TODOS);
      else if (upsert?.startsWith('update')) Object.assign(existing, upserted(upsert, row, literal));
      else if (onConflict === 'replace' || statement.startsWith('replace')) rows[rows.indexOf(existing)] = row;
    }
    return true;
  }
  const [update, deletion] = [UPDATE.exec(statement), DELETE.exec(statement)];
  const chosen = update || deletion ? rowsWhere(update?.[2] ?? deletion?.[1], rows, literal) : [];
  for (const row of chosen) {
    if (update?.[1])
      Object.assign(
        row,
        rowOf(
          update[1].split(',').map((assignment) => assignment.split('=')),
          literal,
        ),
      );
    else rows.splice(rows.indexOf(row), 1);
  }
  return chosen.length > 0;
}

/** The columns that `ON CONFLICT DO UPDATE SET` changes. `excluded` is the row that was to be inserted. */
function upserted(clause: string, excluded: TodoRow, literal: Literal): TodoRow {
  const assignments = clause.slice('update set '.length).split(',');
  const valueOf: Literal = (word = '') => {
    const column = /^ ?excluded\.(\w+)/.exec(word)?.[1];
    return column === undefined ? literal(word) : excluded[column as keyof TodoRow];
  };
  return rowOf(
    assignments.map((assignment) => assignment.split('=')),
    valueOf,
  );
}

function rowOf(pairs: readonly (string | undefined)[][], literal: Literal): TodoRow {
  const row: TodoRow = {};
  for (const [column = '', value] of pairs) {
    const name = column.trim();
    if (name === 'id' || name === 'title' || name === 'status') row[name] = literal(value);
  }
  return row;
}

function rowsWhere(clause: string | undefined, rows: readonly TodoRow[], literal: Literal): TodoRow[] {
  const holds = (condition: string, row: TodoRow): boolean => {
    const [, column, operator, values] = CONDITION.exec(condition) ?? [];
    const isListed = values?.split(',').some((value) => literal(value) === (row[column as keyof TodoRow] ?? 'pending'));
    return isListed === (operator === '=' || operator === 'in');
  };
  const options = clause?.split(' or ').map((option) => option.split(' and ')) ?? [[]];
  return rows.filter((row) => options.some((conditions) => conditions.every((condition) => holds(condition, row))));
}
