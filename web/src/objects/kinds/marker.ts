import { Box } from "lucide-preact";
import { mix, palette } from "../../format/colours";
import { type Kind, pedestal } from "../kind";

/** Stands for a kind that has no file here: its brushes, or else a lamp that is lit while it is on. */
export const marker: Kind = {
  name: "Object",
  icon: Box,
  draw(pen, { object, on, size: [width, , height] }) {
    if (object.meshes.length > 0) return;
    const lamp = Math.min(width, height) / 2;
    const colour = mix(palette.idle, palette.accent, on);
    pedestal(pen, width, height - lamp);
    pen.solid("box", { at: [0, 0, height - lamp / 2], size: [lamp, lamp, lamp], colour, lit: on });
  },
};
