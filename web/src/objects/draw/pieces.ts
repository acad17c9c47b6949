import { BoxGeometry, type BufferGeometry, CylinderGeometry, SphereGeometry, TorusGeometry } from "three";
import type { Atmosphere } from "../../scene/draw/atmosphere";
import { glowMaterial, Instances, solidMaterial } from "../../scene/draw/instances";
import { isRim, outlined, same, upright } from "../../scene/draw/shapes";
import type { Shape, Shine } from "../kind";
import { shading, turning } from "./shading";

/** Of each shape: eight for each of a room's 64 objects. */
const capacity = 512;

/** `place` is a piece's middle and its turn, and `extra` its size and its tilt. */
const placing = /* glsl */ `
  ${turning}
  mat3 attitude() {
    float c = cos(extra.w), s = sin(extra.w);
    return turnBy(place.w) * mat3(c, 0.0, -s, 0.0, 1.0, 0.0, s, 0.0, c);
  }
`;

/** The last of `tint` is how far it is lit, and 2 more if it is pointed at. */
const solidShaders = {
  ...shading,
  vertex: /* glsl */ `
    ${placing} ${shading.shade}
    void main() {
      mat3 lie = attitude();
      float highlight = step(2.0, tint.a);
      vec3 facing = lie * normalize(normal / extra.xyz);
      shade(place.xyz + lie * (position * extra.xyz), facing, tint.rgb, tint.a - 2.0 * highlight, highlight);
    }
  `,
};

const shineShaders = {
  shared: /* glsl */ `
    varying vec4 vTint;
    varying float vLeft;
  `,
  vertex: /* glsl */ `
    ${placing}
    void main() {
      vec3 point = place.xyz + attitude() * (position * extra.xyz);
      // It fades before the eye, so that a walker who stands in it can see.
      vTint = vec4(tint.rgb, tint.a * clarityAt(point) * smoothstep(30.0, 90.0, distance(point, cameraPosition)));
      vLeft = 0.5 - position.z;
      gl_Position = toClip(point);
    }
  `,
  fragment: /* glsl */ `
    void main() {
      gl_FragColor = vec4(vTint.rgb, vTint.a * vLeft * vLeft);
    }
  `,
};

/** The shapes of which objects are built, each one unit across: one draw call for each. */
export function makePieces(atmosphere: Atmosphere): Record<Shape | Shine, Instances> {
  const [body, light] = [solidMaterial(atmosphere, solidShaders), glowMaterial(atmosphere, shineShaders)];
  const solid = (shape: BufferGeometry, edges: Parameters<typeof outlined>[1] = () => false) =>
    new Instances(outlined(shape, edges), body, capacity);
  const tube = (foot: number) =>
    new Instances(upright(new CylinderGeometry(0.5, foot, 1, 24, 1, true)), light, capacity);
  return {
    box: solid(new BoxGeometry(), (a, b) => same(a.distanceTo(b), 1)),
    drum: solid(upright(new CylinderGeometry(0.5, 0.5, 1, 24)), isRim),
    ball: solid(new SphereGeometry(0.5, 18, 10)),
    hoop: solid(new TorusGeometry(0.4, 0.1, 6, 24)),
    arch: solid(new TorusGeometry(0.4, 0.1, 6, 8, Math.PI).rotateZ(-Math.PI / 2)),
    column: tube(0.5),
    ray: tube(0.06),
  };
}
