import { about, bitRate } from "../../format/units";
import type { Point } from "../../protocol/entity";
import type { RoomObject } from "../../state/objects";
import type { Stance, Store } from "../../state/store";
import type { Cast } from "../figures";

/** What a label says, and of what. */
export interface Caption {
  slot: number;
  centre: Point;
  radius: number;
  title: string;
  /** The second line, if any. */
  figure: string;
  rank: number | null;
  /** CSS classes. */
  look: string;
  priority: number;
  essential: boolean;
}

/** Above that of any rate. */
const priorities = { selected: 100, ranked: 95, person: 80, alert: 70, hovered: 60 };
/** Puts a dimmed object after all that the filter picks. */
const dimmedHandicap = 60;

/** A caption for each object and person whose name is known. */
export function captionsOf(cast: Cast, store: Store): Caption[] {
  const captions: Caption[] = [];
  for (const [slot, { object, anchor, radius, dimmed }] of cast.figures) {
    const label = store.labels.value.get(object.entity.label);
    if (!label) continue;
    const selected = slot === store.selected.value?.slot;
    const hovered = slot === store.hoveredSlot.value;
    const reasons = [
      selected && priorities.selected,
      object.rank !== null && priorities.ranked - 2 * object.rank,
      object.alert && priorities.alert,
      hovered && priorities.hovered,
    ].filter((priority) => priority !== false);
    captions.push({
      slot,
      centre: anchor,
      radius,
      title: label.title,
      figure: [
        object.rate > 0 && about(object.estimated) + bitRate(object.rate),
        object.stale && "stale metric",
      ]
        .filter(Boolean)
        .join(" · "),
      rank: object.rank,
      look: [
        selected && "selected",
        hovered && "hovered",
        object.alert && "alert",
        object.rate === 0 && "idle",
        object.stale && "stale",
        dimmed && "dimmed",
      ]
        .filter(Boolean)
        .join(" "),
      priority: Math.max(interestOf(object, store.walker.value) - (dimmed ? dimmedHandicap : 0), ...reasons),
      essential: reasons.length > 0,
    });
  }
  const { people, ghosts } = store.roster.value ?? {};
  for (const { slot, name } of [...(people ?? []), ...(ghosts ?? [])]) {
    const avatar = slot !== null && cast.avatars.get(slot);
    if (!avatar) continue;
    captions.push({
      slot,
      centre: avatar.anchor,
      radius: avatar.radius,
      title: name,
      figure: "",
      rank: null,
      look: avatar.ghost ? "ghost" : "person",
      priority: priorities.person,
      essential: true,
    });
  }
  return captions;
}

/** By rate, and the idle after all others by their total. On foot, what is near counts for more. */
function interestOf({ rate, bytes, entity }: RoomObject, walker: Stance | null): number {
  const traffic = rate > 0 ? Math.log10(rate) : Math.log10(1 + bytes) / 20 - 2;
  if (!walker) return traffic;
  const distance = Math.hypot(
    entity.position[0] - walker.position[0],
    entity.position[1] - walker.position[1],
  );
  return traffic - 8 * Math.log10(1 + distance);
}
