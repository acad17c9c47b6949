import { Mesh, type ShaderMaterial, Vector2, Vector4 } from "three";
import type { Floor } from "../../protocol/floor";
import type { Atmosphere } from "./atmosphere";
import { solidMaterial } from "./instances";
import { bakeSurfaces } from "./surfaces";

const shaders = {
  shared: /* glsl */ `
    varying vec3 vColour;
    varying vec2 vCell;
    varying vec3 vScreen;
    varying float vLines;
  `,
  vertex: /* glsl */ `
    attribute vec3 lit;
    uniform vec3 fogTint;
    uniform vec4 grid; // its north-west corner, and its spacing

    void main() {
      float clarity = clarityAt(position);
      vColour = mix(fogTint, lit, clarity);
      vCell = (position.xy - grid.xy) * vec2(1.0, -1.0) / grid.w;
      vLines = step(abs(position.z - grid.z), 1.0);
      gl_Position = toClip(position);
      vScreen = gl_Position.xyw;
    }
  `,
  fragment: /* glsl */ `
    uniform vec2 marked; // the columns and rows that stand out

    void main() {
      vec2 pixel = fwidth(vCell) + 1e-5;
      vec2 away = abs(fract(vCell + 0.5) - 0.5) / pixel;
      vec2 lines = max(1.0 - away, 0.0) * max(1.0 - 5.0 * pixel, 0.0);
      vec2 within = step(-pixel, vCell) * step(vCell, marked + pixel);
      float strength = 0.5 + 0.45 * within.x * within.y;
      vec3 ruled = vColour * (1.0 + max(lines.x, lines.y) * strength * vLines);
      // The corners sink into the dark, where panels lie over them.
      float offCentre = dot(vScreen.xy, vScreen.xy) / (vScreen.z * vScreen.z);
      gl_FragColor = vec4(mix(ruled, fogTint, min(0.8, 0.55 * offCentre)), 1.0);
    }
  `,
};

/** The room's brushes, ruled with the grid on which objects stand. */
export class Ground extends Mesh {
  private readonly grid = new Vector4();
  private readonly marked = new Vector2();

  constructor(atmosphere: Atmosphere) {
    super();
    const material: ShaderMaterial = solidMaterial(atmosphere, shaders);
    Object.assign(material.uniforms, { grid: { value: this.grid }, marked: { value: this.marked } });
    this.material = material;
  }

  /** Replaces the geometry, and frees the former. */
  show(floor: Floor, markGrid: boolean): void {
    this.geometry.dispose();
    this.geometry = bakeSurfaces(floor);
    const { first, columns, rows, spacing } = floor.grid ?? {
      first: floor.min,
      columns: 0,
      rows: 0,
      spacing: 128,
    };
    this.grid.set(first[0] - spacing / 2, first[1] + spacing / 2, first[2], spacing);
    this.marked.set(markGrid ? columns : -1, markGrid ? rows : -1);
  }
}
