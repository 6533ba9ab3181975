export function ordinal(count: number): string {
  const teen = Math.floor(count / 10) % 10 === 1;
  return `${count}${(teen ? undefined : ['th', 'st', 'nd', 'rd'][count % 10]) ?? 'th'}`;
}

function scaled(value: number, units: readonly string[]): string {
  const [unit = '', ...larger] = units;
  if (value >= 999.5 && larger.length > 0) return scaled(value / 1000, larger);
  return `${value < 9.95 ? Number(value.toFixed(1)) : Math.round(value)}${unit}`;
}

export const roughly = (count: number): string => scaled(count, ['', 'k', 'M', 'B']);

export const byteSize = (bytes: number): string => scaled(bytes, [' B', ' KB', ' MB', ' GB']);

export function dollars(usd: number): string {
  return usd > 0 && usd < 0.005 ? '<$0.01' : `$${usd.toFixed(2).replace(/\B(?=(\d{3})+\.)/g, ',')}`;
}
