import { Vector3 } from "three";
import { freeSpotNear } from "../scene/camera/body";
import { feetWithin, Obstacles, type Terrain, type Trace } from "../scene/camera/obstacles";
import type { Fixture } from "./fixtures";
import { moved, turned, unmoved } from "./pose";

/** Where a point is to an object at rest. */
const seenBy = ({ pose }: Fixture, point: Vector3) => new Vector3(...unmoved(pose, point.toArray()));
const solidsOf = ({ object }: Fixture) => Obstacles.of(object.solids);

/** What one walker meets in a room: its fixed solids, and its shared objects as they are now. */
export class Course implements Terrain {
  /** Those whose volume the walker is in; null on arriving, so that what one arrives in does not count. */
  private within: Fixture[] | null = null;

  constructor(
    private readonly fixed: Terrain,
    private readonly fixtures: readonly Fixture[],
  ) {}

  holds(feet: Vector3): boolean {
    return this.fixed.holds(feet) || this.shutOn(feet);
  }

  trace(from: Vector3, by: Vector3): Trace {
    let first = this.fixed.trace(from, by);
    for (const fixture of this.barriers) {
      const { pose } = fixture;
      const way = new Vector3(...turned(by.toArray(), -pose.turn));
      const { end, normal } = solidsOf(fixture).trace(seenBy(fixture, from), way);
      if (!normal) continue;
      end.set(...moved(pose, end.toArray()));
      if (end.distanceTo(from) > first.end.distanceTo(from)) continue;
      first = { end, normal: normal.set(...turned(normal.toArray(), pose.turn)) };
    }
    return first;
  }

  /**
   * Pushes feet out of a door that has closed on them, the shortest way that leads through no wall. If
   * there is none they stay, and can walk out: a solid lets go of those who are in it.
   */
  clear(feet: Vector3): Vector3 {
    if (!this.shutOn(feet)) return feet;
    const barred = (spot: Vector3) =>
      this.holds(spot) || this.fixed.trace(feet, spot.clone().sub(feet)).normal !== null;
    return freeSpotNear({ holds: barred }, feet) ?? feet;
  }

  arrive(): void {
    this.within = null;
  }

  /** The object whose volume the feet have entered since the last call. */
  enter(feet: Vector3): Fixture | undefined {
    const before = this.within;
    this.within = this.fixtures.filter(
      (fixture) =>
        fixture.object.volume && feetWithin(fixture.object.volume).containsPoint(seenBy(fixture, feet)),
    );
    return this.within.find((fixture) => before && !before.includes(fixture));
  }

  /** A door is shut from the moment that the server says so, so that nobody outruns it. */
  private get barriers(): Fixture[] {
    return this.fixtures.filter(({ object, attached }) => object.solids.length > 0 && !attached?.state.on);
  }

  private shutOn(feet: Vector3): boolean {
    return this.barriers.some(
      (fixture) => fixture.attached && solidsOf(fixture).holds(seenBy(fixture, feet)),
    );
  }
}
