export const DAY_MS = 24 * 60 * 60 * 1000;

/** The same as `toISOString`, which loads the time zone data and so costs a hook a millisecond. */
export function isoTime(date: Date): string {
  const pad = (value: number, digits = 2): string => String(value).padStart(digits, '0');
  const day = `${pad(date.getUTCFullYear(), 4)}-${pad(date.getUTCMonth() + 1)}-${pad(date.getUTCDate())}`;
  const time = `${pad(date.getUTCHours())}:${pad(date.getUTCMinutes())}:${pad(date.getUTCSeconds())}`;
  return `${day}T${time}.${pad(date.getUTCMilliseconds(), 3)}Z`;
}

export type Clock = () => Date;

export const systemClock: Clock = () => new Date();
