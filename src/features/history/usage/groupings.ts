// Apart from the report, so that listing the flags loads none of it.
export const GROUPINGS = ['day', 'week', 'month', 'project', 'vendor', 'model', 'host', 'session'] as const;

export type UsageGrouping = (typeof GROUPINGS)[number];

export const isPeriod = (by: UsageGrouping): by is 'day' | 'week' | 'month' =>
  by === 'day' || by === 'week' || by === 'month';
