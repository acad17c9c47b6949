import { Box3, Plane, Vector3 } from "three";
import { type Point, person } from "../../protocol/entity";
import type { Box, Solid } from "../../protocol/floor";

const reach = new Vector3(person.width / 2, person.width / 2, person.height / 2);
/** Moves are made in strides this long at most, so that none passes through a thin wall. */
const stride = 8;
const stepHeight = 18;
const touching = 0.01;

/** The places of a person's feet at which their body overlaps a box. */
export function feetWithin(box: Box3 | Box): Box3 {
  const feet = new Box3(new Vector3(...box.min), new Vector3(...box.max));
  return feet.expandByVector(reach).translate(new Vector3(0, 0, -reach.z));
}

/** A room's brushes, each grown by a person's size so that the person can be a point. */
export class Obstacles {
  private readonly solids: { bounds: Box3; planes: Plane[] }[];

  constructor(solids: readonly Solid[]) {
    this.solids = solids.map((solid) => ({
      bounds: feetWithin(solid),
      planes: solid.planes.map(([x, y, z, distance]) => {
        const growth = Math.abs(x) * reach.x + Math.abs(y) * reach.y + (Math.abs(z) - z) * reach.z;
        return new Plane(new Vector3(x, y, z), -distance - growth);
      }),
    }));
  }

  /** Where feet end up that try to move `by`: they slide along walls and climb low steps. */
  move(from: Point, by: Point): Point {
    const feet = new Vector3(...from);
    const step = new Vector3(...by);
    const strides = Math.max(1, Math.ceil(step.length() / stride));
    step.divideScalar(strides);
    for (let taken = 0; taken < strides; taken++) {
      feet.add(step);
      for (const { bounds, planes } of this.solids) if (bounds.containsPoint(feet)) pushOut(feet, planes);
    }
    return [feet.x, feet.y, feet.z];
  }
}

function pushOut(feet: Vector3, planes: readonly Plane[]): void {
  const ways = planes.map((plane) => ({ normal: plane.normal, depth: -plane.distanceToPoint(feet) }));
  const [nearest] = ways.sort((a, b) => a.depth - b.depth);
  if (!nearest || nearest.depth < touching) return;
  const top = ways.find(({ normal, depth }) => normal.z > 0.7 && depth / normal.z <= stepHeight);
  if (top) feet.z += top.depth / top.normal.z;
  else feet.addScaledVector(nearest.normal, nearest.depth);
}
