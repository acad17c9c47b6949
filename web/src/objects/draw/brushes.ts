import {
  BufferGeometry,
  InterleavedBuffer,
  InterleavedBufferAttribute,
  Mesh,
  type ShaderMaterial,
} from "three";
import type { Atmosphere } from "../../scene/draw/atmosphere";
import { facetsOf } from "../../scene/draw/facets";
import { finishOf } from "../../scene/draw/finishes";
import { solidMaterial } from "../../scene/draw/instances";
import type { Fixture } from "../fixtures";
import { shading, turning } from "./shading";

/** Of a floor, by the protocol. */
const maxObjects = 64;
/** The attributes, three numbers each. `low` and `high` bound the vertex's object. */
const attributes = ["position", "normal", "edge", "paint", "low", "high", "about"];

const shaders = {
  ...shading,
  vertex: /* glsl */ `
    attribute vec3 paint, low, high, about; // about: its object's index, 1 if luminous, 1 if solid
    uniform vec4 poses[${maxObjects}]; // a shift and a turn
    uniform vec4 slides[${maxObjects}]; // and the brightness: 0 hides it, and above 1 it is pointed at
    ${turning} ${shading.shade}

    void main() {
      vec4 pose = poses[int(about.x)], slide = slides[int(about.x)];
      // What slides out of its bounds is gone, as into a pocket of the wall or the floor.
      vec3 slid = clamp(position + slide.xyz, low, high);
      vec3 point = turnBy(pose.w) * slid + pose.xyz;
      vec3 colour = paint * min(slide.w, 1.0) * mix(2.0, 0.8, about.y);
      shade(point, turnBy(pose.w) * normal, colour, 0.0, max(0.3 * slide.w, slide.w - 1.0));
      if (about.z > 0.0) vRibs = (slid.z - slide.z - low.z) / 12.0; // what stops a walker looks like a shutter
      if (slide.w == 0.0) gl_Position = vec4(2.0, 2.0, 2.0, 1.0);
    }
  `,
};

/** The brushes of all of a floor's objects, in one draw call. */
export class Brushes extends Mesh<BufferGeometry, ShaderMaterial> {
  private readonly poses = new Float32Array(4 * maxObjects);
  private readonly slides = new Float32Array(4 * maxObjects);

  constructor(atmosphere: Atmosphere) {
    super(new BufferGeometry(), solidMaterial(atmosphere, shaders));
    Object.assign(this.material.uniforms, { poses: { value: this.poses }, slides: { value: this.slides } });
    this.frustumCulled = false;
  }

  /** Replaces the geometry, and frees the former. */
  show(fixtures: readonly Fixture[]): void {
    const values = fixtures.slice(0, maxObjects).flatMap(({ object: { meshes, solids, min, max } }, index) =>
      meshes.flatMap((mesh) => {
        const { colour, luminous } = finishOf(mesh.texture);
        const rest = [...colour, ...min, ...max, index, luminous ? 1 : 0, Math.sign(solids.length)];
        return facetsOf(mesh).flatMap(({ corners }) => corners.flatMap((corner) => [...corner, ...rest]));
      }),
    );
    const buffer = new InterleavedBuffer(new Float32Array(values), 3 * attributes.length);
    this.geometry.dispose();
    this.geometry = new BufferGeometry();
    for (const [index, name] of attributes.entries()) {
      this.geometry.setAttribute(name, new InterleavedBufferAttribute(buffer, 3, 3 * index));
    }
    this.visible = values.length > 0;
  }

  put(index: number, { pose, slide }: Fixture, brightness: number): void {
    if (index >= maxObjects) return;
    this.poses.set([...pose.shift, pose.turn], 4 * index);
    this.slides.set([...slide, brightness], 4 * index);
  }
}
