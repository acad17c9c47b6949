import { type Point, person, personSlots } from "../protocol/entity";
import type { Floor } from "../protocol/floor";
import type { Stance } from "./store";

const seatsPerRow = 16;
const north = Math.PI / 2;

/**
 * Where the body of someone who orbits stands: in a row just south of the objects, facing them,
 * filled from the middle. Everyone in a room works from the same objects, so no two seats meet.
 */
export function seatStance(seat: number, objects: readonly Point[], floor: Floor): Stance {
  const { spacing } = floor;
  const places = objects.length > 0 ? objects : [floor.places[0]?.position ?? floor.others];
  const xs = places.map(([x]) => x);
  const southmost = Math.min(...places.map(([, y]) => y));

  const step = 2.5 * person.width;
  const within = (value: number, axis: 0 | 1, margin: number) =>
    Math.max(floor.min[axis] + margin, Math.min(floor.max[axis] - margin, value));
  const middle = within((Math.min(...xs) + Math.max(...xs)) / 2, 0, (seatsPerRow / 2 + 1) * step);
  const front = within(southmost - 0.9 * spacing, 1, 2 * step);

  const column = seat % seatsPerRow;
  const row = Math.floor((seat % personSlots) / seatsPerRow);
  const side = column % 2 === 0 ? -1 : 1;
  return {
    position: [
      middle + side * (Math.floor(column / 2) + 0.5) * step,
      front - row * step,
      places[0]?.[2] ?? 0,
    ],
    yaw: north,
  };
}
