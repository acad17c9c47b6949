import { Group, MathUtils } from "three";
import { mix, palette } from "../../format/colours";
import { type Point, person } from "../../protocol/entity";
import type { Atmosphere } from "../../scene/draw/atmosphere";
import type { Instances } from "../../scene/draw/instances";
import type { Marks } from "../../scene/draw/marks";
import type { Fixture } from "../fixtures";
import { type Pen, type Piece, paints, type Shape, type Shine } from "../kind";
import { between, scaled, sum, turned } from "../pose";
import { Brushes } from "./brushes";
import { makePieces } from "./pieces";

/** What is no taller than a person grows with its distance from the eye, or the orbit would show specks. */
const growth = { from: 900, to: 2400, most: 1.5 };
/** An object that is wired to nothing hovers and breathes, over a white ring. The period divides an hour. */
const idling = { seconds: 3, height: 10 };
/** What is left of a disabled object's colour. */
const dead = 0.3;

export interface View {
  eye: Point;
  /** The ids of the objects that are pointed at. */
  pointed: (string | null)[];
}

/** Draws a room's shared objects, each as its kind says. */
export class Furniture extends Group {
  private readonly pieces: Record<Shape | Shine, Instances>;
  private readonly brushes: Brushes;
  private shown: readonly Fixture[] | undefined;

  constructor(
    private readonly atmosphere: Atmosphere,
    private readonly marks: Marks,
  ) {
    super();
    this.pieces = makePieces(atmosphere);
    this.brushes = new Brushes(atmosphere);
    this.add(this.brushes, ...Object.values(this.pieces));
  }

  compose(fixtures: readonly Fixture[], view: View): void {
    if (fixtures !== this.shown) this.brushes.show(fixtures);
    this.shown = fixtures;
    for (const instances of Object.values(this.pieces)) instances.empty();
    for (const [index, fixture] of fixtures.entries()) this.put(index, fixture, view);
  }

  private put(index: number, fixture: Fixture, view: View): void {
    const { object, attached, kind, foot, size, on, pose } = fixture;
    const disabled = attached?.state.disabled;
    const pointed = view.pointed.includes(object.id);
    const phase = (2 * Math.PI * this.atmosphere.uniforms.time.value) / idling.seconds;
    const breath = object.idle && !disabled ? 0.6 + 0.4 * Math.sin(phase) : 0;
    this.brushes.put(index, fixture, !attached ? 0 : disabled ? dead : pointed ? 2 : 1 - 0.5 * breath);
    if (!attached) return;

    const [x, y, z] = between(foot, view.eye);
    const far =
      size[2] <= person.height ? MathUtils.smoothstep(Math.hypot(x, y, z), growth.from, growth.to) : 0;
    const scale = MathUtils.lerp(1, growth.most, far);
    const yaw = pose.turn + MathUtils.degToRad(object.yaw);
    const origin = sum(foot, [0, 0, idling.height * breath]);
    const put = (shape: Shape | Shine, piece: Piece, strength: number) => {
      const { colour = paints.body, tilt = 0, turn = 0 } = piece;
      const at = sum(origin, turned(scaled(piece.at, scale), yaw + turn));
      const tint = disabled ? scaled(mix(colour, palette.idle, 0.85), 1.6 * dead) : colour;
      this.pieces[shape].put([...at, yaw + turn], [...tint, strength], [...scaled(piece.size, scale), tilt]);
    };
    const pen: Pen = {
      solid: (shape, piece) => put(shape, piece, (disabled ? 0 : (piece.lit ?? 0)) + (pointed ? 2 : 0)),
      shine: (shape, piece) => disabled || piece.lit === 0 || put(shape, piece, piece.lit ?? 1),
      pool: (radius, colour, strength) => disabled || this.marks.glow(foot, scale * radius, colour, strength),
    };
    kind.draw(pen, { ...attached, on, size, toEye: Math.atan2(y, x) - yaw });

    const radius = scale * (Math.max(size[0], size[1]) / 2 + 12);
    if (breath > 0) this.marks.ring(foot, radius + 12 * breath, palette.person, 0.7 - 0.5 * breath);
    if (pointed && object.meshes.length === 0) this.marks.brackets(foot, radius + 4, palette.accent, 0.8);
  }
}
