const MINUTES_A_DAY = 1440;
const TICK_MINUTES = [10, 15, 30, 60, 120, 180, 360, 720, MINUTES_A_DAY, 2 * MINUTES_A_DAY, 3 * MINUTES_A_DAY];

interface Place {
  x: number;
  y: number;
}

/** Whole, round values from 0 to the highest or just past it, in at most four steps. */
export function valueTicks(highest: number): number[] {
  const rough = Math.max(highest / 4, 1);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  return Array.from({ length: Math.max(Math.ceil(highest / step), 1) + 1 }, (_, index) => index * step);
}

/** About `most` of the points or fewer: the first of each round period on the local clock. */
export function timeTicks(points: readonly { time: string }[], most: number): { index: number; label: string }[] {
  const dates = points.map(({ time }) => new Date(time));
  const minutes = dates.map((date) => date.getTime() / 60_000 - date.getTimezoneOffset());
  const span = (minutes.at(-1) ?? 0) - (minutes[0] ?? 0);
  const every = TICK_MINUTES.find((period) => span / period <= most) ?? span;
  const periods = minutes.map((minute) => Math.floor(minute / every));
  const style: Intl.DateTimeFormatOptions =
    every >= MINUTES_A_DAY ? { month: 'short', day: 'numeric' } : { hour: 'numeric', minute: '2-digit' };
  return dates.flatMap((date, index) =>
    index > 0 && periods[index] !== periods[index - 1] ? { index, label: date.toLocaleString(undefined, style) } : [],
  );
}

/** A line that breaks where there is no value. With a `floor`, the area between the two. */
export function linePath(places: readonly (Place | null)[], floor?: number): string {
  const commands = places.map((place, index) => {
    if (!place) return '';
    const x = place.x.toFixed(1);
    // A value between two gaps gets a line of no length, which its round cap shows as a dot.
    const start = places[index - 1] ? '' : `M${x} ${(floor ?? place.y).toFixed(1)}`;
    const end = floor === undefined || places[index + 1] ? '' : `V${floor}Z`;
    return `${start}L${x} ${place.y.toFixed(1)}${end}`;
  });
  return commands.join('');
}
