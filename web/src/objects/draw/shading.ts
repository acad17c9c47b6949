// The look that pieces and brushes share: that of the room's other solids.
import { darkness } from "../../scene/draw/atmosphere";

export const shading = {
  shared: /* glsl */ `
    varying vec3 vEdge, vFace, vLine;
    varying float vRibs; // a line runs where it is a whole number
  `,
  /** For a vertex shader. `highlight` whitens the edges. */
  shade: /* glsl */ `
    attribute vec3 edge;
    uniform vec3 fogTint;

    void shade(vec3 point, vec3 facing, vec3 colour, float lit, float highlight) {
      float key = max(0.0, dot(facing, normalize(vec3(-0.55, -0.4, 0.73))));
      float front = abs(dot(facing, normalize(cameraPosition - point)));
      vec3 face = mix(0.5 * ${darkness} + colour * (0.36 + 0.42 * key + 0.24 * front), colour, 0.8 * lit);
      vec3 line = mix(colour, vec3(0.8, 0.92, 1.0), max(0.6 * highlight, 0.3 * colour.b + 0.2 * lit));
      float clarity = clarityAt(point);
      vFace = mix(fogTint, face * (1.0 + 0.1 * highlight), clarity);
      vLine = mix(fogTint, line, clarity);
      vEdge = edge;
      vRibs = 0.5;
      gl_Position = toClip(point);
    }
  `,
  fragment: /* glsl */ `
    void main() {
      vec3 pixels = vEdge / (fwidth(vEdge) + 1e-5);
      float face = smoothstep(0.2, 1.2, min(pixels.x, min(pixels.y, pixels.z)));
      float rib = abs(fract(vRibs + 0.5) - 0.5) / (fwidth(vRibs) + 1e-5);
      face *= 0.6 + 0.4 * max(smoothstep(0.2, 1.2, rib), step(fwidth(vRibs), 1e-4));
      gl_FragColor = vec4(mix(vLine, vFace, face), 1.0);
    }
  `,
};

export const turning = /* glsl */ `
  mat3 turnBy(float angle) {
    return mat3(cos(angle), sin(angle), 0.0, -sin(angle), cos(angle), 0.0, 0.0, 0.0, 1.0);
  }
`;
