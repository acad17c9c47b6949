import { Lock } from "lucide-preact";
import { mix, palette } from "../../format/colours";
import { type Kind, paints, pedestal, quarter } from "../kind";

/** A padlock, whose shackle swings open for those who have a key. */
export const lock: Kind = {
  name: "Lock",
  icon: Lock,
  draw(pen, { on, toEye: turn }) {
    const colour = mix(paints.metal, palette.accent, on);
    const [aside, lift] = [11 * on, 3 * on];
    pedestal(pen, 20, 13.5);
    pen.solid("box", { at: [0, 0, 21], size: [8, 20, 15], colour, lit: 0.6 * on, turn });
    pen.solid("drum", {
      at: [4, 0, 22],
      size: [4.5, 4.5, 1],
      colour: palette.background,
      tilt: quarter,
      turn,
    });
    pen.solid("box", { at: [4, 0, 19], size: [1, 2, 5], colour: palette.background, turn });
    pen.solid("arch", {
      at: [0, aside, 31 + lift],
      size: [14, 14, 14],
      colour,
      lit: 0.6 * on,
      tilt: -quarter,
      turn,
    });
    for (const side of [-5.7, 5.7]) {
      const length = side < 0 ? 3 + lift : 3;
      const at = [0, aside + side, 31 + lift - length / 2] as const;
      pen.solid("drum", { at, size: [2.6, 2.6, length], colour, lit: 0.6 * on, turn });
    }
    pen.pool(44, palette.accent, 0.5 * on);
  },
};
