import { Box } from "lucide-preact";
import type { Kind } from "../kind";

/** Only brushes, which move with their parent. */
export const prop: Kind = { name: "Prop", icon: Box, scenery: true, draw() {} };
