import { Vector3 } from "three";
import type { Terrain } from "./obstacles";

const stepHeight = 18;
/** The least upward part of the normal of ground that can be stood on: a slope of 45°. */
const leastLevel = 0.7;
/** In map units and seconds. */
const gravity = 800;
const fastestFall = 1200;
/** A move is turned aside by at most so many surfaces. */
const maxDeflections = 4;

const upward = (height: number) => new Vector3(0, 0, height);

/** Feet that walk among obstacles: along walls, up steps and slopes, and down with gravity. */
export class Body {
  grounded = false;
  private fallSpeed = 0;

  constructor(
    private readonly obstacles: Terrain,
    public feet: Vector3,
  ) {}

  /** `by` is level. */
  move(by: Vector3, seconds: number): void {
    const ground = this.groundBelow(this.feet, 1);
    this.grounded = ground !== null;
    if (ground) {
      this.fallSpeed = 0;
      this.feet = by.lengthSq() > 0 ? this.stride(ground, by) : ground;
      return;
    }
    this.fallSpeed = Math.min(fastestFall, this.fallSpeed + gravity * seconds);
    const drifted = this.slide(this.feet, by, "walking");
    const drop = this.fallSpeed * seconds;
    this.feet = this.groundBelow(drifted, drop) ?? this.slide(drifted, upward(-drop), "falling");
    // Wedged between slopes that are too steep to stand on, one can still step out.
    if (drifted.z - this.feet.z < 0.01 * drop) this.feet = this.stride(this.feet, by);
  }

  /** Goes along the ground, or a step higher if that leads farther. */
  private stride(from: Vector3, by: Vector3): Vector3 {
    const slid = this.slide(from, by, "walking");
    const low = this.groundBelow(slid, stepHeight + 1) ?? slid;
    const raised = this.obstacles.trace(from, upward(stepHeight)).end;
    const high = this.groundBelow(this.slide(raised, by, "walking"), raised.z - from.z + 1);
    return high && high.clone().sub(low).dot(by) > 0.01 ? high : low;
  }

  private groundBelow(feet: Vector3, depth: number): Vector3 | null {
    const { end, normal } = this.obstacles.trace(feet, upward(-depth));
    return normal && normal.z >= leastLevel ? end : null;
  }

  private slide(from: Vector3, by: Vector3, manner: "walking" | "falling"): Vector3 {
    const met: Vector3[] = [];
    let [at, rest] = [from, by];
    while (met.length < maxDeflections && rest.dot(by) > 1e-6) {
      const { end, normal } = this.obstacles.trace(at, rest);
      if (!normal) return end;
      // To a walker, what is too steep is an upright wall.
      if (manner === "walking" && normal.z > 0 && normal.z < leastLevel) normal.setZ(0).normalize();
      rest = at.clone().add(rest).sub(end).projectOnPlane(normal);
      const other = met.find((earlier) => rest.dot(earlier) < -1e-6);
      if (other) rest.projectOnVector(other.clone().cross(normal));
      met.push(normal);
      at = end;
    }
    return at;
  }
}

/** The nearest spot at which a person fits, for a spawn that is drawn a little into the ground or a wall. */
export function freeSpotNear(obstacles: Pick<Terrain, "holds">, feet: Vector3): Vector3 | null {
  const ways = [upward(1), ...[-1, 1].flatMap((side) => [new Vector3(side, 0, 0), new Vector3(0, side, 0)])];
  for (let distance = 0; distance <= 64; distance += 4) {
    for (const way of [...ways, upward(-1)]) {
      const spot = feet.clone().addScaledVector(way, distance);
      if (!obstacles.holds(spot)) return spot;
    }
  }
  return null;
}
