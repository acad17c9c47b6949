import { ToggleRight } from "lucide-preact";
import { mix, palette } from "../../format/colours";
import { type Kind, paints, pedestal } from "../kind";

/** A lever on a console, which lights up when it is thrown. */
export const lever: Kind = {
  name: "Switch",
  icon: ToggleRight,
  draw(pen, { on, toEye }) {
    const colour = mix(palette.idle, paints.amber, on);
    // It is always seen from the side, where its lean shows: left is off.
    const [turn, tilt] = [toEye + Math.PI / 2, 0.75 * (2 * on - 1)];
    const along = (length: number) => [length * Math.sin(tilt), 0, 30 + length * Math.cos(tilt)] as const;
    pedestal(pen, 34, 20);
    pen.solid("drum", { at: [0, 0, 22], size: [38, 38, 6] });
    pen.solid("drum", { at: [0, 0, 26], size: [34, 34, 2], colour, lit: on });
    pen.solid("box", { at: [0, 0, 29], size: [22, 10, 5], turn });
    pen.solid("drum", { at: along(11), size: [3.5, 3.5, 22], colour: paints.metal, tilt, turn });
    pen.solid("ball", {
      at: along(24),
      size: [11, 11, 11],
      colour: mix(paints.metal, colour, on),
      lit: on,
      turn,
    });
    pen.pool(80, paints.amber, 0.6 * on);
  },
};
