import { BackSide, Mesh, type ShaderMaterial, SphereGeometry } from "three";
import type { Atmosphere } from "./atmosphere";
import { layers, solidMaterial } from "./instances";

const shaders = {
  shared: /* glsl */ `
    varying vec3 vWay, vScreen;
  `,
  vertex: /* glsl */ `
    void main() {
      vWay = position;
      gl_Position = toClip(cameraPosition + 1000.0 * position);
      vScreen = gl_Position.xyw;
    }
  `,
  fragment: /* glsl */ `
    uniform vec3 zenith, sunlight, toSun;

    void main() {
      vec3 way = normalize(vWay);
      float near = max(0.0, dot(way, toSun));
      float sun = 0.22 * pow(near, 24.0) + smoothstep(0.9992, 0.9996, near);
      vec3 colour = mix(fogTint, zenith, smoothstep(0.0, 0.6, way.z));
      colour += sunlight * sun * smoothstep(-0.03, 0.02, way.z);
      gl_FragColor = vec4(vignetted(colour, vScreen.xy / vScreen.z), 1.0);
    }
  `,
};

/** What lies behind all else where there is a time of day, or fog of a colour. */
export class Sky extends Mesh<SphereGeometry, ShaderMaterial> {
  constructor(atmosphere: Atmosphere) {
    super(new SphereGeometry(1, 12, 8), solidMaterial(atmosphere, shaders));
    this.material.setValues({ side: BackSide, depthTest: false, depthWrite: false });
    this.frustumCulled = false;
    this.renderOrder = layers.sky;
  }
}
