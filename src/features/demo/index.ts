import type { Adapter } from '../../adapters/adapter.ts';
import type { HostSpec } from '../../fleet/options.ts';
import { demoAnswering } from './answers.ts';
import { DemoMachine, type AssignedStory } from './machine.ts';
import type { Story } from './script.ts';
import * as resting from './stories/resting.ts';
import * as waiting from './stories/waiting.ts';
import * as working from './stories/working.ts';

const STORIES: Record<string, Story> = { ...waiting, ...working, ...resting };

/** A made-up fleet on two hosts. Neither has a `target`, so nothing can lead to a real `ssh`. */
export async function demoHosts(adapters: readonly Adapter[], now: () => number): Promise<HostSpec[]> {
  const stories = (await Promise.all(adapters.map(storiesOf))).flat();
  const host = async (name: string, remote: boolean): Promise<HostSpec> => {
    const source = new DemoMachine(
      stories.filter(({ story }) => Boolean(story.remote) === remote),
      now,
    );
    await source.advance();
    return { name, source, answering: demoAnswering((id, how) => source.rewriteStory(id, how)) };
  };
  return Promise.all([host('local', false), host('devbox', true)]);
}

async function storiesOf(adapter: Adapter): Promise<AssignedStory[]> {
  const demo = await adapter.demo?.();
  if (!demo) return [];
  return demo.stories.map((name) => {
    const story = STORIES[name];
    if (!story) throw new Error(`the demo has no story named ${name}`);
    return { name, story, adapter, demo };
  });
}
