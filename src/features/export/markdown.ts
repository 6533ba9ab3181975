import { subjectOf } from '../../session/describe.ts';
import type { Meta, Todo } from '../../session/events.ts';
import { clean, clip, oneLine } from '../../text/clean.ts';
import type { ExportedCall, Step, RecordSummary } from './steps.ts';
import { toolUses } from './tools.ts';
import type { ExportFormat } from './writer.ts';

/** For people. What the transcript says is quoted or fenced, so that it cannot pass for the document's own structure. */
export function markdown(): ExportFormat {
  let cwd: string | undefined;
  let previous: Step | undefined;
  let speaker = '';

  function turnOf(who: string, at: number | undefined): string[] {
    if (who === speaker) return [];
    speaker = who;
    return [`## ${[who, ...timeOf(at)].join(' · ')}`];
  }

  function blocksOf(step: Step): string[] {
    switch (step.kind) {
      case 'start':
        cwd = step.meta.cwd;
        return heading(step.meta, step.at);
      case 'prompt':
        return [...turnOf('You', step.at), quoted(step.text)];
      case 'reply':
        return [...turnOf('Agent', step.at), quoted(step.text)];
      case 'call':
        return [...turnOf('Agent', step.at), ...callBlocks(step, cwd)];
      case 'result': {
        const followsCall = previous?.kind === 'call' && previous.id === step.id;
        const subject = followsCall ? '' : ` of ${code(clip(oneLine(subjectOf(step.action, cwd)), 80))}`;
        const exit = step.exitCode ? `, exit code ${step.exitCode}` : '';
        return [`Result${subject}: ${step.outcome}${exit}`, ...fenced(step.output)];
      }
      case 'plan':
        return ['**Plan**', step.todos.map(todoLine).join('\n')];
      case 'compaction':
        return ['_The context was compacted._'];
      case 'stopped':
        return step.error === undefined ? ['_The turn was interrupted._'] : ['**The turn failed**', quoted(step.error)];
    }
  }

  return {
    step(step) {
      const blocks = blocksOf(step);
      previous = step;
      return clean(blocks.map((block) => `${block}\n\n`).join(''));
    },
    end: (summary) => `---\n\n${totals(summary).join(' · ')}\n`,
  };
}

function heading(
  { id, title, cwd, branch, model, version, parent, forkedFrom }: Meta,
  at: number | undefined,
): string[] {
  const facts = {
    Title: title,
    Folder: cwd,
    Branch: branch,
    Model: model,
    Version: version,
    Parent: parent,
    'Forked from': forkedFrom,
  };
  const lines = Object.entries(facts).flatMap(([name, value]) => (value ? [`- ${name}: ${code(value)}`] : []));
  const list = [...lines, ...timeOf(at).map((time) => `- Started: ${time}`)].join('\n');
  return [id ? `# Session ${code(id)}` : '# Session', ...(list ? [list] : [])];
}

function callBlocks(call: ExportedCall, cwd: string | undefined): string[] {
  const { action } = call;
  return toolUses(call, cwd).flatMap(({ name, input }, index) => {
    const title = `**${oneLine(name).replace(/[^\w .:-]/g, '')}**`;
    if (action.type === 'shell')
      return [
        action.cwd && action.cwd !== cwd ? `${title} in ${code(action.cwd)}` : title,
        ...fenced(action.command, 'sh'),
      ];
    const edit = action.type === 'edit' ? action.changes[index] : undefined;
    if (edit)
      return [
        `${title} ${[edit.path, ...(edit.movedTo ? [edit.movedTo] : [])].map(code).join(' → ')}`,
        ...fenced(edit.diff, 'diff'),
      ];
    if (action.type === 'proposal') return [title, quoted(action.text)];
    if (action.type === 'delegate') return [title, quoted(action.task)];
    const json = JSON.stringify(input);
    return json.length <= 100 ? [`${title} ${code(json)}`] : [title, ...fenced(JSON.stringify(input, null, 2), 'json')];
  });
}

function totals({ turns, tokens, cost }: RecordSummary): string[] {
  const count = (amount: number | undefined, what: string): string[] =>
    amount === undefined ? [] : [`${amount.toLocaleString('en')} ${what}`];
  return [
    ...count(turns, turns === 1 ? 'turn' : 'turns'),
    ...count(tokens?.input, 'tokens in'),
    ...count(tokens?.output, 'tokens out'),
    ...(cost ? [`$${cost.usd.toFixed(cost.usd < 0.1 ? 4 : 2)}${cost.estimated ? ' (estimated)' : ''}`] : []),
  ];
}

const todoLine = ({ text, status }: Todo): string =>
  `- [${status === 'completed' ? 'x' : ' '}] ${oneLine(text)}${status === 'in_progress' ? ' (in progress)' : ''}`;

function timeOf(at: number | undefined): string[] {
  const iso: string | null = new Date(at ?? NaN).toJSON();
  return iso ? [`${iso.slice(0, 10)} ${iso.slice(11, 16)} UTC`] : [];
}

const quoted = (text: string): string =>
  clean(text)
    .trimEnd()
    .replace(/^(?=.)/gm, ' ')
    .replace(/^/gm, '>');

function fenced(raw: string, language = ''): string[] {
  const text = clean(raw).trimEnd();
  const fence = backticksFor(text, 3);
  return text ? [`${fence}${language}\n${text}\n${fence}`] : [];
}

function code(raw: string): string {
  const text = oneLine(raw);
  const ticks = backticksFor(text, 1);
  return ticks.length > 1 ? `${ticks} ${text} ${ticks}` : `${ticks}${text}${ticks}`;
}

/** More than any run of them in the text. */
function backticksFor(text: string, least: number): string {
  return '`'.repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));
}
