import { Siren } from "lucide-preact";
import { mix, palette } from "../../format/colours";
import { type Kind, paints, pedestal, quarter } from "../kind";

const rayLength = 260;

/** A lighthouse. Its light is red only if it tells of an alert. */
export const carousel: Kind = {
  name: "Beacon",
  icon: Siren,
  draw(pen, { object, on }) {
    const light = object.properties.turns === "alert" ? palette.alert : paints.amber;
    const colour = mix(palette.idle, light, on);
    pedestal(pen, 46, 80);
    pen.solid("drum", { at: [0, 0, 82], size: [38, 38, 5] });
    pen.solid("drum", { at: [0, 0, 95], size: [26, 26, 21], colour, lit: on });
    pen.solid("drum", { at: [0, 0, 107], size: [34, 34, 4] });
    pen.pool(150, light, 0.55 * on);
    for (const turn of [0, Math.PI]) {
      const ray = { at: [rayLength / 2, 0, 95], size: [70, 90, rayLength], tilt: quarter, turn } as const;
      pen.shine("ray", { ...ray, colour, lit: 0.6 * on });
    }
  },
};
