// Apart from the report, so that listing the flags loads none of it.
export const GROUPINGS = ['day', 'week', 'month', 'project', 'vendor', 'model', 'host', 'session'] as const;

export type Grouping = (typeof GROUPINGS)[number];

export const isPeriod = (by: Grouping): by is 'day' | 'week' | 'month' =>
  by === 'day' || by === 'week' || by === 'month';
