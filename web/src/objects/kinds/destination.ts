import { MapPin } from "lucide-preact";
import { type Kind, paints } from "../kind";

/** A ring in the floor, with an arrow the way that people face who arrive. */
export const destination: Kind = {
  name: "Destination",
  icon: MapPin,
  draw(pen) {
    const violet = { colour: paints.violet, lit: 0.4 };
    pen.shine("column", { at: [0, 0, 4], size: [44, 44, 8], colour: paints.violet, lit: 0.7 });
    // Two strokes that meet ahead of the middle.
    for (const side of [-1, 1]) {
      pen.solid("box", {
        at: [0, -6.5 * side, 0.6],
        size: [16, 3, 1.2],
        turn: (side * Math.PI) / 4,
        ...violet,
      });
    }
    pen.pool(44, paints.violet, 0.3);
  },
};
