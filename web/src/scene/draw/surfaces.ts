import { BufferGeometry, Color, Float32BufferAttribute, MathUtils, Vector3 } from "three";
import { type Colour, rgb } from "../../format/colours";
import type { Floor, Light } from "../../protocol/floor";

/** Faces are cut into about so many tiles along the floor's longest side, and lit at the corners. */
const tilesAcross = 20;
const ambient = 0.5;

interface Finish {
  colour: Colour;
  /** It shines by itself, whatever the lights. */
  luminous?: boolean;
}

const finishes = new Map<string, Finish>([
  ["flowhall/floor", { colour: rgb(0x0d1523) }],
  ["flowhall/wall", { colour: rgb(0x172234) }],
  ["flowhall/trim", { colour: rgb(0x20394d), luminous: true }],
  ["flowhall/gate", { colour: rgb(0x4aa3cc), luminous: true }],
]);

/** An unknown texture gets a dark hue from its name, and never red, which is for alerts. */
export function finishOf(texture: string): Finish {
  let hash = 0;
  for (const character of texture) hash = (hash * 31 + character.charCodeAt(0)) % 9973;
  const { r, g, b } = new Color().setHSL(0.12 + 0.63 * ((hash * 0.618) % 1), 0.25, 0.17);
  return finishes.get(texture) ?? { colour: [r, g, b] };
}

/** A floor's visible faces as one geometry, with its lights baked into the attribute `lit`. */
export function bakeSurfaces(floor: Floor): BufferGeometry {
  const tile = Math.max(64, floor.max[0] - floor.min[0], floor.max[1] - floor.min[1]) / tilesAcross;
  const positions: number[] = [];
  const colours: number[] = [];
  const indices: number[] = [];
  const faces = floor.meshes.flatMap((mesh) =>
    Array.from({ length: mesh.triangles.length / 3 }, (_, index) => ({
      mesh,
      corners: mesh.triangles.slice(3 * index, 3 * index + 3),
    })),
  );
  for (const { mesh, corners } of faces) {
    const finish = finishOf(mesh.texture);
    const outline = corners.map((corner) => new Vector3().fromArray(mesh.positions, 3 * corner));
    const normal = new Vector3().fromArray(mesh.normals, 3 * (corners[0] ?? 0));
    for (const polygon of slice(outline, "x", tile).flatMap((strip) => slice(strip, "y", tile))) {
      const first = positions.length / 3;
      for (const [index, point] of polygon.entries()) {
        positions.push(...point);
        colours.push(...shade(point, normal, finish, floor.lights));
        if (index >= 2) indices.push(first, first + index - 1, first + index);
      }
    }
  }
  return new BufferGeometry()
    .setIndex(indices)
    .setAttribute("position", new Float32BufferAttribute(positions, 3))
    .setAttribute("lit", new Float32BufferAttribute(colours, 3));
}

function shade(point: Vector3, normal: Vector3, finish: Finish, lights: readonly Light[]): Vector3 {
  const colour = new Vector3(...finish.colour);
  if (finish.luminous) return colour.multiplyScalar(0.8 + 0.2 * normal.z);

  const received = new Vector3();
  for (const light of lights) {
    const toLight = new Vector3(...light.position).sub(point);
    // As in Quake, a light's intensity is about how far it reaches.
    const falloff = 1 / (1 + toLight.lengthSq() / Math.max(1, light.intensity) ** 2);
    const incidence = Math.max(0, toLight.normalize().dot(normal));
    received.addScaledVector(new Vector3(...light.colour), 2 * incidence * falloff);
  }
  const exposed = (amount: number) => ambient + 1.5 * (1 - Math.exp(-amount));
  return colour.multiply(new Vector3(exposed(received.x), exposed(received.y), exposed(received.z)));
}

/** Cuts a convex polygon at each multiple of `step` along an axis. */
function slice(polygon: Vector3[], axis: "x" | "y", step: number): Vector3[][] {
  const values = polygon.map((point) => point[axis]);
  const pieces: Vector3[][] = [];
  for (let band = Math.floor(Math.min(...values) / step); band * step <= Math.max(...values); band++) {
    const above = clip(polygon, (point) => point[axis] - band * step);
    pieces.push(clip(above, (point) => (band + 1) * step - point[axis]));
  }
  return pieces.filter((piece) => piece.length >= 3);
}

/** The part of a convex polygon where `height` is not negative. */
function clip(polygon: Vector3[], height: (point: Vector3) => number): Vector3[] {
  return polygon.flatMap((point, index) => {
    const next = polygon[(index + 1) % polygon.length] ?? point;
    const [here, there] = [height(point), height(next)];
    const kept = here >= 0 ? [point] : [];
    if (here * there < 0) kept.push(point.clone().lerp(next, MathUtils.inverseLerp(here, there, 0)));
    return kept;
  });
}
