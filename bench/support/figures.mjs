export function quantile(samples, share) {
  const sorted = samples.toSorted((a, b) => a - b);
  return sorted[Math.min(sorted.length - 1, Math.floor(share * sorted.length))];
}

export const median = (samples) => quantile(samples, 0.5);

const round = (value) => Number(value.toPrecision(3)).toLocaleString('en-US', { maximumFractionDigits: 3 });

/** The median, and the least and the most: "42 ms (40 to 51)". */
export function spread(samples, unit) {
  const range = samples.length > 1 ? ` (${round(Math.min(...samples))} to ${round(Math.max(...samples))})` : '';
  return `${round(median(samples))}${unit}${range}`;
}

/** Runs `measure` so many times, one after another. */
export async function repeat(times, measure) {
  const samples = [];
  for (let at = 0; at < times; at++) samples.push(await measure(at));
  return samples;
}

export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** One line of the table. `holds` is left out of a baseline. */
export function report(what, measured, target = '', holds) {
  if (holds === false) process.exitCode = 1;
  console.log(`| ${what} | ${target} | ${measured} | ${holds === undefined ? '' : holds ? 'holds' : 'SHORT'} |`);
}
