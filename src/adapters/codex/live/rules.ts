import { RULES } from '../store.ts';
import type { CodexScene } from './threads.ts';

const RULE = /prefix_rule\(\s*pattern\s*=\s*\[\s*(?:"([^"]+)"|'([^']+)')?/g;

/**
 * Whether a saved rule could let this command through. Only each rule's first word is compared, since a rule that does
 * apply soon shows as a process.
 */
export async function hasRuleFor(command: string, { files, home }: CodexScene): Promise<boolean> {
  const ruleFiles = files.inside(`${home}/${RULES}`)?.filter(({ path }) => path.endsWith('.rules')) ?? [];
  const texts = await Promise.all(ruleFiles.map(({ path }) => files.text(path)));
  const words = new Set(command.split(/[\s;&|()]+/));
  return [...texts.join('\n').matchAll(RULE)].some(([, double, single]) => {
    const program = double ?? single;
    return program === undefined || words.has(program);
  });
}
