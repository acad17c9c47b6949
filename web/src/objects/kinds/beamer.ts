import { ChevronsUp } from "lucide-preact";
import { mix, palette } from "../../format/colours";
import { type Kind, paints } from "../kind";

/** A pad under a column of light. */
export const beamer: Kind = {
  name: "Beamer",
  icon: ChevronsUp,
  draw(pen) {
    const colour = paints.violet;
    pen.solid("drum", { at: [0, 0, 2], size: [62, 62, 4] });
    pen.solid("drum", {
      at: [0, 0, 4.5],
      size: [44, 44, 1],
      colour: mix(palette.background, colour, 0.4),
      lit: 1,
    });
    pen.shine("column", { at: [0, 0, 41], size: [44, 44, 72], colour, lit: 0.55 });
    pen.pool(84, colour, 0.45);
  },
};
