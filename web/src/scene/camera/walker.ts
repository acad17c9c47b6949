import { MathUtils, Vector3 } from "three";
import { type Point, person } from "../../protocol/entity";
import type { Floor } from "../../protocol/floor";
import type { Stance } from "../../state/store";
import type { Figure } from "../figures";
import { feetWithin, Obstacles } from "./collision";

/** Map units a second. */
const speed = { walk: 320, run: 640, fall: 400 };
const turnRadiansPerSecond = 2.2;
const maxPitch = MathUtils.degToRad(85);
/** A long frame is walked in parts, so that no object is passed through unnoticed. */
const longestPartSeconds = 0.04;

/** What the keys ask for, each from −1 to 1. */
export interface Intent {
  forward: number;
  right: number;
  turnLeft: number;
  run: boolean;
}

/** A person on foot in one room. */
export class Walker implements Stance {
  position: Point;
  yaw: number;
  pitch = 0;
  private readonly obstacles: Obstacles;
  /** Undefined until the first step, so that what one starts in does not count as touched. */
  private contact: Figure | "exit" | null | undefined;

  /** Starts at `stance`, or at the floor's spawn. */
  constructor(
    private readonly floor: Floor,
    stance: Stance = { position: floor.spawn.position, yaw: MathUtils.degToRad(floor.spawn.yaw) },
  ) {
    this.position = stance.position;
    this.yaw = stance.yaw;
    this.obstacles = new Obstacles(floor.solids);
  }

  get eye(): Vector3 {
    return new Vector3(0, 0, person.eyes).add(new Vector3(...this.position));
  }

  get gaze(): Vector3 {
    const level = Math.cos(this.pitch);
    return new Vector3(Math.cos(this.yaw) * level, Math.sin(this.yaw) * level, Math.sin(this.pitch));
  }

  look(left: number, up: number): void {
    this.yaw += left;
    this.pitch = MathUtils.clamp(this.pitch + up, -maxPitch, maxPitch);
  }

  /** Walks, and returns what the person has just come to touch. */
  advance(intent: Intent, figures: readonly Figure[], seconds: number): Figure | "exit" | null {
    const parts = Math.ceil(seconds / longestPartSeconds);
    for (let part = 0; part < parts; part++) {
      this.walk(intent, seconds / parts);
      const before = this.contact;
      this.contact = this.touching(figures);
      if (this.contact && before !== undefined && this.contact !== before) return this.contact;
    }
    return null;
  }

  private walk({ forward, right, turnLeft, run }: Intent, seconds: number): void {
    this.yaw += turnLeft * turnRadiansPerSecond * seconds;
    const distance = ((run ? speed.run : speed.walk) * seconds) / Math.max(1, Math.hypot(forward, right));
    const [cos, sin] = [Math.cos(this.yaw) * distance, Math.sin(this.yaw) * distance];
    const moved = this.obstacles.move(this.position, [
      forward * cos + right * sin,
      forward * sin - right * cos,
      0,
    ]);
    this.position = this.obstacles.move(moved, [0, 0, -speed.fall * seconds]);
    if (this.position[2] < this.floor.min[2] - person.height) this.position = this.floor.spawn.position;
  }

  private touching(figures: readonly Figure[]): Figure | "exit" | null {
    const [x, y, z] = this.position;
    if (this.floor.exits.some((exit) => feetWithin(exit).containsPoint(new Vector3(x, y, z)))) return "exit";
    const touches = ({ foot, size }: Figure) =>
      Math.hypot(foot[0] - x, foot[1] - y) < (size + person.width) / 2 &&
      Math.abs(foot[2] - z) < person.height;
    return figures.find(touches) ?? null;
  }
}
