// Numbers and times in words.

export const number = (value) => value.toLocaleString("en");
export const countOf = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const joined = (...parts) => parts.flat().filter(Boolean).join(" · ");

// Never rounds to 0% or 100% what is not.
export function percent(share) {
  const whole = Math.round(share * 100);
  return `${share === 0 || share === 1 ? whole : Math.min(99, Math.max(1, whole))}%`;
}

export const percentRange = ([low, high]) => `${percent(low)} to ${percent(high)}`;
export const howSure = (confidence) => confidence != null && `${percent(confidence)} sure`;

export function duration(seconds) {
  if (seconds < 1) return `${Number((seconds * 1000).toFixed(seconds < 0.01 ? 1 : 0))} ms`;
  return seconds < 120
    ? `${Number(seconds.toFixed(1))} s`
    : `${Number((seconds / 60).toFixed(1))} min`;
}

export const DAY = { month: "short", day: "numeric" };
export const TIME = { hour: "2-digit", minute: "2-digit" };

export const moment = (seconds, parts = { ...DAY, ...TIME }) =>
  new Date(seconds * 1000).toLocaleString(undefined, { ...parts, hourCycle: "h23" });
