import { KeyRound } from "lucide-preact";
import { mix, palette } from "../../format/colours";
import { type Kind, paints, pedestal, quarter } from "../kind";

/** A case of light, with the key in it or not. */
export const keybox: Kind = {
  name: "Key box",
  icon: KeyRound,
  draw(pen, { on: out, toEye: turn }) {
    const colour = mix(paints.amber, palette.idle, out);
    pedestal(pen, 34, 16);
    pen.solid("box", { at: [0, 0, 18], size: [32, 32, 5] });
    pen.solid("drum", { at: [0, 0, 21], size: [28, 28, 1.5], colour: mix(palette.background, colour, 0.3) });
    pen.shine("column", { at: [0, 0, 39], size: [28, 28, 34], colour, lit: 0.2 });
    pen.pool(76, paints.amber, 0.5 * (1 - out));
    if (out > 0.5) return;
    const gold = { colour: paints.amber, lit: 0.7, turn };
    pen.solid("hoop", { at: [0, 0, 49], size: [14, 14, 16], tilt: quarter, ...gold });
    pen.solid("box", { at: [0, 0, 34], size: [2.5, 3, 18], ...gold });
    for (const z of [27, 32]) pen.solid("box", { at: [0, 4, z], size: [2.5, 5, 2.8], ...gold });
  },
};
