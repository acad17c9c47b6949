import type { Kind } from "../kind";
import type { SharedObject } from "../protocol";
import { beamer } from "./beamer";
import { carousel } from "./carousel";
import { destination } from "./destination";
import { door } from "./door";
import { keybox } from "./keybox";
import { lock } from "./lock";
import { marker } from "./marker";
import { prop } from "./prop";
import { lever } from "./switch";
import { trigger } from "./trigger";

/** By the server's name for each. */
const kinds = new Map<string, Kind>(
  Object.entries({ beamer, carousel, destination, door, keybox, lock, prop, switch: lever, trigger }),
);

export const kindOf = ({ kind }: SharedObject): Kind => kinds.get(kind) ?? marker;
