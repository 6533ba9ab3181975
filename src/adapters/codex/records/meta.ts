import type { SessionEvent } from '../../../session/events.ts';
import { asObject, asObjects, asText, type Json } from '../../../store/json.ts';
import { baseOf, parentOf, copiedHistoryOf } from './lineage.ts';
import type { Rollout } from './state.ts';

const MAX_TOOLS = 200;

export function readSessionMeta(meta: Json, rollout: Rollout, at: number | undefined): SessionEvent[] {
  // A later one is a parent's, copied.
  if (rollout.opened) return [];
  const id = asText(meta.id);
  const parent = parentOf(meta);
  const { settings } = rollout;
  const namedId = rollout.id;
  rollout.opened = true;
  rollout.id = id ?? namedId;
  rollout.history = copiedHistoryOf(meta, at);
  rollout.paginated = meta.history_mode === 'paginated';
  rollout.isReviewer = asObject(asObject(meta.source).subagent).other === 'guardian';
  settings.cwd = asText(meta.cwd);
  settings.headless = meta.source === 'exec' || meta.originator === 'codex_exec';
  settings.bornAlone = meta.source === 'cli' || meta.source === 'exec';
  settings.dynamicTools = toolNames(meta.dynamic_tools);
  return [
    ...baseOf(meta, rollout),
    {
      kind: 'meta',
      id: id === namedId ? undefined : id,
      cwd: settings.cwd,
      branch: asText(asObject(meta.git).branch),
      version: asText(meta.cli_version),
      headless: settings.headless,
      parent,
      forkedFrom: parent ? undefined : asText(meta.forked_from_id),
      title: rollout.isReviewer
        ? 'approval review'
        : (asText(meta.agent_path)?.split('/').at(-1) ?? asText(meta.agent_nickname)),
      tools: settings.dynamicTools.length > 0 ? settings.dynamicTools : undefined,
    },
  ];
}

export function readSettings(context: Json, { settings }: Rollout): SessionEvent[] {
  const sandbox = asObject(context.sandbox_policy);
  settings.cwd = asText(context.cwd) ?? settings.cwd;
  // A policy with options is an object under its name.
  settings.policy =
    asText(context.approval_policy) ?? Object.keys(asObject(context.approval_policy))[0] ?? settings.policy;
  settings.sandbox = asText(sandbox.type) ?? asText(sandbox.mode) ?? settings.sandbox;
  if ('service_tier' in context) settings.serviceTier = asText(context.service_tier);
  settings.reviewer = asText(context.approvals_reviewer) ?? settings.reviewer;
  return [{ kind: 'meta', cwd: settings.cwd, model: asText(context.model), approvalMode: settings.policy }];
}

export function readTools(offer: Json, { settings }: Rollout): SessionEvent[] {
  return [{ kind: 'meta', tools: [...new Set([...(settings.dynamicTools ?? []), ...toolNames(offer.tools)])] }];
}

function toolNames(tools: unknown): string[] {
  return asObjects(tools)
    .flatMap((tool) => (tool.type === 'namespace' ? asObjects(tool.tools) : [tool]))
    .flatMap((tool) => asText(tool.name) ?? [])
    .slice(0, MAX_TOOLS);
}
