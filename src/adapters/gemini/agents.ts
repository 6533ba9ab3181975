import type { Adapter } from '../adapter.ts';
import type { ObserveContext } from '../observation.ts';
import { type Agent, findAgents } from '../shared/agents.ts';

const NO_SESSION = /^(mcp|extensions?|skills?|hooks?|gemma)$/;
const PRINTS_AND_EXITS = /^(-[vhl]|--version|--help|--list-[a-z]+|--delete-session)(=|$)/;

export const homeOf: Adapter['home'] = ({ home, env }) => `${env.GEMINI_CLI_HOME || home}/.gemini`;

export async function findGeminis(scene: ObserveContext): Promise<Agent[] | undefined> {
  const agents = await findAgents(scene, { command: 'gemini', npmPackage: '@google/gemini-cli', home: homeOf });
  return agents?.filter((agent) => !NO_SESSION.test(agent.args[0] ?? '') && !hasFlag(agent, PRINTS_AND_EXITS));
}

export function isHeadless(agent: Agent): boolean {
  return agent.process.tty === undefined || hasFlag(agent, /^(-p|--prompt)(=|$)/);
}

/** An editor runs it, and may open any number of sessions in any folder. */
export function servesAnEditor(agent: Agent): boolean {
  return hasFlag(agent, /^--(experimental-)?acp$/);
}

export function resumes(agent: Agent): boolean {
  return hasFlag(agent, /^(-r|--resume)(=|$)/);
}

export function allowsEverything(agent: Agent): boolean {
  return /(^| )(-y|--yolo|--approval-mode[= ]yolo)( |$)/.test(agent.args.join(' '));
}

function hasFlag({ args }: Agent, flag: RegExp): boolean {
  return args.some((word) => flag.test(word));
}
