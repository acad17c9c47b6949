import { DoorClosed } from "lucide-preact";
import type { Point } from "../../protocol/entity";
import type { Kind } from "../kind";

const directions: Record<string, Point> = {
  up: [0, 0, 1],
  north: [0, 1, 0],
  south: [0, -1, 0],
  east: [1, 0, 0],
  west: [-1, 0, 0],
};
/** So much of an open door still shows. */
const lip = 1.5;

/** Its brushes are all of it. */
export const door: Kind = {
  name: "Door",
  icon: DoorClosed,
  draw() {},
  travel({ min, max, properties }) {
    const way = directions[String(properties.direction)] ?? [0, 0, -1];
    const along = (axis: 0 | 1 | 2) => way[axis] * Math.max(0, max[axis] - min[axis] - lip);
    return [along(0), along(1), along(2)];
  },
};
