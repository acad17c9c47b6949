import { Vector3 } from "three";
import type { Point } from "../../protocol/entity";
import type { Floor } from "../../protocol/floor";

export interface Shot {
  eye: Vector3;
  target: Vector3;
}

/**
 * The nearest shot along `forward`, which points down, that shows all points. `slopes` are the tangents
 * of half the angles that they may fill. The target is at the height of the lowest point.
 */
export function frame(points: readonly Point[], forward: Vector3, slopes: { x: number; y: number }): Shot {
  const vectors = points.map((point) => new Vector3(...point));
  const right = new Vector3(forward.y, -forward.x, 0).normalize();
  const up = new Vector3().crossVectors(right, forward);

  // Two opposite sides of the frustum close in until each touches a point. The eye is where they meet.
  const close = (axis: Vector3, slope: number) => {
    const touch = (side: number) =>
      Math.min(...vectors.map((v) => slope * v.dot(forward) + side * v.dot(axis)));
    const [low, high] = [touch(1), touch(-1)];
    return { offset: (low - high) / 2, depth: (low + high) / (2 * slope) };
  };
  const [across, upward] = [close(right, slopes.x), close(up, slopes.y)];
  const eye = new Vector3()
    .addScaledVector(right, across.offset)
    .addScaledVector(up, upward.offset)
    .addScaledVector(forward, Math.min(across.depth, upward.depth));
  const ground = Math.min(...vectors.map(({ z }) => z));
  return { eye, target: eye.clone().addScaledVector(forward, (ground - eye.z) / forward.z) };
}

/** The exit, if objects reach so near it that the edge of their shot would cut through it. */
export function gateNear(objects: readonly Point[], { exits: [exit], spacing }: Floor): Point[] {
  if (!exit) return [];
  const [x, y] = [(exit.min[0] + exit.max[0]) / 2, (exit.min[1] + exit.max[1]) / 2];
  const reached = (axis: 0 | 1, at: number) =>
    objects.some((place) => place[axis] > at - 4 * spacing) &&
    objects.some((place) => place[axis] < at + 4 * spacing);
  return reached(0, x) && reached(1, y) ? [[x, y, (exit.min[2] + exit.max[2]) / 2]] : [];
}

const patienceSeconds = 10;

/** The places that objects took lately, so that the camera does not pump as they come and go. */
export class RecentPlaces {
  /** A room has a bounded number of places, and each leaves here `patienceSeconds` after its object. */
  private readonly lastSeen = new Map<string, { place: Point; at: number }>();
  private now = 0;

  clear(): void {
    this.lastSeen.clear();
  }

  update(taken: readonly Point[], seconds: number): Point[] {
    this.now += seconds;
    for (const place of taken) this.lastSeen.set(place.join(), { place, at: this.now });
    for (const [key, { at }] of this.lastSeen) if (this.now - at > patienceSeconds) this.lastSeen.delete(key);
    return Array.from(this.lastSeen.values(), ({ place }) => place);
  }
}
