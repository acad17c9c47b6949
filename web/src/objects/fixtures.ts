import { MathUtils } from "three";
import type { Point } from "../protocol/entity";
import { centreOf } from "../protocol/floor";
import type { Step } from "../scene/figures";
import type { Kind } from "./kind";
import { kindOf } from "./kinds";
import { corrected } from "./motion";
import { atRest, between, moved, type Pose, scaled, spun } from "./pose";
import type { SharedObject } from "./protocol";
import type { Attached, SharedObjects } from "./shared";

/** How long a lever or a door takes from off to on. */
const throwSeconds = 0.6;

/** A shared object as it is drawn and walked into, on its way to what the server last said. */
export class Fixture {
  readonly kind: Kind;
  readonly size: Point;
  /** Undefined while its state has not come. */
  attached: Attached | undefined;
  /** What its parent and its own turning make of it. */
  pose: Pose = atRest;
  /** Its own turning, in degrees. */
  angle = 0;
  private progress = 0;

  constructor(
    readonly object: SharedObject,
    private readonly parent: Fixture | undefined,
  ) {
    this.kind = kindOf(object);
    this.size = between(object.min, object.max);
  }

  /** From 0 to 1: how far it is on its way from off to on. */
  get on(): number {
    return MathUtils.smoothstep(this.progress, 0, 1);
  }

  /** How far it has slid. */
  get slide(): Point {
    return scaled(this.kind.travel?.(this.object) ?? atRest.shift, this.on);
  }

  get foot(): Point {
    return moved(this.pose, this.object.position);
  }

  get centre(): Point {
    return moved(this.pose, centreOf(this.object));
  }

  /** Its parent must have advanced. With `jump`, and when its state first comes, it is there at once. */
  advance(shared: SharedObjects, { seconds, still }: Step, nowMs: number, jump: boolean): void {
    const { object, parent } = this;
    const sudden = jump || !this.attached;
    this.attached = shared.attached.value.get(object.id);
    const way = sudden || still ? 1 : seconds / throwSeconds;
    this.progress = MathUtils.clamp(this.progress + (this.attached?.state.on ? way : -way), 0, 1);

    const due = shared.bearingOf(object.id, nowMs);
    if (!still) this.angle = (sudden ? due.angle : corrected(this.angle, due, seconds)) % 360;
    const carried = parent ? { ...parent.pose, shift: moved(parent.pose, parent.slide) } : atRest;
    this.pose = spun(carried, object.position, MathUtils.degToRad(this.angle));
  }
}

/** The shared objects of the floor that is shown. */
export class Fixtures {
  /** Parents come before their children. */
  all: readonly Fixture[] = [];
  private era = -1;

  constructor(private readonly shared: SharedObjects) {}

  show(objects: readonly SharedObject[]): void {
    const made = new Map<string | undefined, Fixture>();
    for (const object of objects) made.set(object.id, new Fixture(object, made.get(object.parent)));
    this.all = [...made.values()];
  }

  advance(step: Step, nowMs: number): void {
    for (const fixture of this.all) fixture.advance(this.shared, step, nowMs, this.era !== this.shared.era);
    this.era = this.shared.era;
  }
}
