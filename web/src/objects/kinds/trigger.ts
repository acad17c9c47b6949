import { CircleDot } from "lucide-preact";
import { palette } from "../../format/colours";
import { type Kind, pedestal } from "../kind";

/** A push button, within a fence of light if walking up to it presses it. */
export const trigger: Kind = {
  name: "Trigger",
  icon: CircleDot,
  words: ({ pressed }) => (pressed ? "Pressed" : undefined),
  draw(pen, { object: { volume }, pressed }) {
    const colour = pressed ? palette.person : palette.accent;
    pedestal(pen, 32, 24);
    pen.solid("drum", { at: [0, 0, 27], size: [32, 32, 6] });
    pen.solid("drum", { at: [0, 0, pressed ? 30 : 33], size: [21, 21, 6], colour, lit: 0.7 });
    pen.pool(60, colour, pressed ? 0.9 : 0.25);
    if (!volume) return;
    const width = volume.max[0] - volume.min[0];
    pen.shine("column", { at: [0, 0, 7], size: [width, width, 14], colour, lit: 0.5 });
  },
};
