import type { Point } from "../protocol/entity";

/** How an object has moved from its rest: a turn about the room's vertical axis in radians, then a shift. */
export interface Pose {
  turn: number;
  shift: Point;
}

export const atRest: Pose = { turn: 0, shift: [0, 0, 0] };

export function turned([x, y, z]: Point, turn: number): Point {
  const [cos, sin] = [Math.cos(turn), Math.sin(turn)];
  return [x * cos - y * sin, x * sin + y * cos, z];
}

export const scaled = ([x, y, z]: Point, by: number): Point => [x * by, y * by, z * by];
export const sum = (a: Point, b: Point): Point => [a[0] + b[0], a[1] + b[1], a[2] + b[2]];
export const between = (from: Point, to: Point): Point => sum(to, scaled(from, -1));

/** Where a point of the object at rest is now. */
export const moved = ({ turn, shift }: Pose, point: Point): Point => sum(turned(point, turn), shift);
/** The reverse of `moved`. */
export const unmoved = ({ turn, shift }: Pose, point: Point): Point => turned(between(shift, point), -turn);

/** A pose with a further turn about a point of the object. */
export function spun(pose: Pose, about: Point, turn: number): Pose {
  return { turn: pose.turn + turn, shift: moved(pose, between(turned(about, turn), about)) };
}
