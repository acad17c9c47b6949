import {
  BoxGeometry,
  type BufferGeometry,
  CapsuleGeometry,
  ConeGeometry,
  CylinderGeometry,
  Float32BufferAttribute,
  SphereGeometry,
  Vector3,
} from "three";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";

// Each shape is about one unit wide and tall, centred on the origin, with Z up.

export const same = (a: number, b: number) => Math.abs(a - b) < 1e-4;
const onAxis = (point: Vector3) => same(point.x, 0) && same(point.y, 0);
export const isRim = (a: Vector3, b: Vector3) => same(a.z, b.z) && !onAxis(a) && !onAxis(b);
export const upright = (shape: BufferGeometry) => shape.rotateX(Math.PI / 2);

export function cube(): BufferGeometry {
  const side = 0.76;
  return outlined(new BoxGeometry(side, side, side), (a, b) => same(a.distanceTo(b), side));
}

export function pyramid(): BufferGeometry {
  const shape = upright(new ConeGeometry(0.66, 1, 4))
    .rotateZ(Math.PI / 4)
    .toNonIndexed();
  shape.computeVertexNormals();
  return outlined(shape, (a, b) => isRim(a, b) || !same(a.z, b.z));
}

/** It has three seams, without which its spin would not show. */
export function cone(): BufferGeometry {
  const onSeam = (point: Vector3) => onAxis(point) || same(Math.sin(3 * Math.atan2(point.y, point.x)), 1);
  return outlined(
    upright(new ConeGeometry(0.5, 1, 24)),
    (a, b) => isRim(a, b) || (!same(a.z, b.z) && onSeam(a) && onSeam(b)),
  );
}

/** A stack of plates, for "others". */
export function stack(): BufferGeometry {
  const plate = (z: number) => upright(new CylinderGeometry(0.56, 0.56, 0.12, 8)).translate(0, 0, z);
  return outlined(mergeGeometries([-0.34, -0.04, 0.26].map(plate)), isRim);
}

/** A person who faces +X. */
export function avatar(): BufferGeometry {
  const parts = [
    upright(new CapsuleGeometry(0.17, 0.36, 3, 10))
      .scale(0.8, 1.15, 1)
      .translate(0, 0, -0.15),
    new SphereGeometry(0.135, 10, 8).translate(0, 0, 0.36),
    new SphereGeometry(0.075, 8, 6).scale(1, 1.4, 0.7).translate(0.09, 0, 0.38),
  ];
  return outlined(mergeGeometries(parts), () => false);
}

/** Adds the attribute `edge`: three values, one of which falls to 0 along each edge that is to show. */
export function outlined(source: BufferGeometry, shows: (a: Vector3, b: Vector3) => boolean): BufferGeometry {
  const shape = source.index ? source.toNonIndexed() : source;
  const positions = shape.getAttribute("position");
  const edge: number[] = [];
  for (let first = 0; first < positions.count; first += 3) {
    const corner = (index: number) => new Vector3().fromBufferAttribute(positions, first + (index % 3));
    const opposite = [0, 1, 2].map((index) => shows(corner(index + 1), corner(index + 2)));
    for (const vertex of [0, 1, 2]) {
      edge.push(...opposite.map((shown, index) => (shown && index !== vertex ? 0 : 1)));
    }
  }
  return shape.deleteAttribute("uv").setAttribute("edge", new Float32BufferAttribute(edge, 3));
}
