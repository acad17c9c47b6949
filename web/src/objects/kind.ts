import type { LucideIcon } from "lucide-preact";
import { type Colour, rgb } from "../format/colours";
import type { Point } from "../protocol/entity";
import type { SharedObject } from "./protocol";
import type { Attached } from "./shared";

/**
 * All that the client knows of one kind of object. A new kind is a file in kinds/, and a line in
 * kinds/index.ts. Its label, its row, its solids and its volume need no code.
 */
export interface Kind {
  /** What its row calls it. */
  name: string;
  icon: LucideIcon;
  draw(pen: Pen, look: Look): void;
  /** Its state in words, where the server's are not enough. */
  words?(attached: Attached): string | undefined;
  /** How far it has moved once it is on, and its children with it. */
  travel?(object: SharedObject): Point;
  /** It is only seen: it has no label and no row. */
  scenery?: boolean;
}

/** An object in one frame. */
export interface Look extends Attached {
  /** From 0 to 1: how far it is on its way from off to on. */
  on: number;
  /** Its width, depth and height. */
  size: Point;
  /** The turn at which a piece faces whoever looks. */
  toEye: number;
}

/** Lengths are map units from the object's foot, with +X the way it faces. Angles are radians. */
export interface Piece {
  /** Its middle. */
  at: Point;
  size: Point;
  colour?: Colour;
  /** From 0 to 1: how far it shines by itself. */
  lit?: number;
  /** Leans its top forwards, about its middle. */
  tilt?: number;
  /** Swings it, with its place, about the vertical through the foot. */
  turn?: number;
}

/** Solids, each filling its piece's size. A drum and a hoop lie flat, and an arch is the forward half of a hoop. */
export type Shape = "box" | "drum" | "ball" | "hoop" | "arch";
/** Light that fades upwards: an upright column, or a ray that widens. */
export type Shine = "column" | "ray";

/** Draws one object. It darkens one that is disabled, and puts out its light. */
export interface Pen {
  solid(shape: Shape, piece: Piece): void;
  shine(shape: Shine, piece: Piece): void;
  /** Light on the floor. */
  pool(radius: number, colour: Colour, strength: number): void;
}

/** None is the red of an alert. */
export const paints = {
  body: rgb(0x2c3d58),
  metal: rgb(0x9fb0c8),
  amber: rgb(0xf2b74a),
  violet: rgb(0xb48cff),
};

export const quarter = Math.PI / 2;

/** A foot and a post, on which something stands at `height`. */
export function pedestal(pen: Pen, width: number, height: number): void {
  pen.solid("drum", { at: [0, 0, 1.5], size: [width, width, 3] });
  pen.solid("box", { at: [0, 0, height / 2], size: [0.36 * width, 0.36 * width, height] });
}
