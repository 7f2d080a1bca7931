// Naming the points of a chart, so that no name covers another, or a point.

import { svg } from "../shared/dom.js";
import { textWidth } from "./frame.js";

const LINE = 15;
const GAP = 10;

const overlap = (a, b) =>
  a.left < b.right && b.left < a.right && a.top < b.top + LINE && b.top < a.top + LINE;

function placesFor({ x, y, isOnLine }, width) {
  const shifts = Array.from({ length: 24 }, (_, at) => Math.ceil(at / 2) * (at % 2 ? -LINE : LINE));
  return shifts.slice(isOnLine ? 1 : 0).flatMap((shift) =>
    [x + GAP, x - GAP - width, ...(shift ? [x - width / 2] : [])].map((left) => ({
      left,
      right: left + width,
      top: y + shift - LINE / 2,
    })),
  );
}

// Each point has `x`, `y` and `name`, and `isOnLine` if a line would run through a name beside it.
// A name that had to move away gets a line to its point.
export function pointLabels(points, box) {
  const taken = points.map(({ x, y }) => ({ left: x - 6, right: x + 6, top: y - LINE / 2 }));
  const isFree = (place) =>
    place.left >= box.left &&
    place.right <= box.right + GAP &&
    place.top >= 0 &&
    place.top + LINE <= box.floor &&
    !taken.some((other) => overlap(place, other));
  return points.map((point) => {
    const place = placesFor(point, textWidth(point.name) + 2).find(isFree);
    if (!place) return null;
    taken.push(place);
    const middle = place.top + LINE / 2;
    const nearest = Math.max(place.left - 2, Math.min(place.right + 2, point.x));
    return [
      Math.abs(middle - point.y) > 1 &&
        svg("line", { class: "leader", x1: point.x, y1: point.y, x2: nearest, y2: middle }),
      svg("text", { class: "name", x: place.left, y: middle + 4 }, point.name),
    ];
  });
}
