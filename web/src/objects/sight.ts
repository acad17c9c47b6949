// How shared objects are found: by a label, by the pointer, by a walker and by the orbit.
import { Box3, Ray, Vector3 } from "three";
import { keyOf } from "../panels/commands/registry";
import { type Point, slotCount } from "../protocol/entity";
import type { Caption } from "../scene/labels/captions";
import type { Stance, Store } from "../state/store";
import type { Fixture } from "./fixtures";
import { between, sum, turned, unmoved } from "./pose";
import { stateOf } from "./words";

/** How far from its bounds a walker can work an object. */
const armsLength = 110;
/** While the rows are open the orbit shows what can be worked, and what is this near to that. */
const neighbourhood = 600;
/** On the scale of captions.ts, where 4 is a host with 10 kbit/s. */
const priorities = { usual: 3, on: 7, onFoot: 9, listed: 50, pointed: 98 };

/** Labels and discs go by slot. These come after those of the entities and of their pointers. */
const firstSlot = 2 * slotCount;

export const fixtureIn = (fixtures: readonly Fixture[], slot = -1): Fixture | undefined =>
  fixtures[slot - firstSlot];

const isSeen = ({ attached, kind }: Fixture) => attached !== undefined && !kind.scenery;
const boundsOf = ({ object }: Fixture) => new Box3(new Vector3(...object.min), new Vector3(...object.max));
const distance = (a: Point, b: Point) => Math.hypot(...between(a, b));

export function captionsOfFixtures(fixtures: readonly Fixture[], store: Store): Caption[] {
  const { shared } = store;
  const walker = store.walker.value;
  return fixtures.flatMap((fixture, index) => {
    const { attached, object, centre, size } = fixture;
    if (!attached || !isSeen(fixture)) return [];
    const { on, disabled, verb, refusal } = attached.state;
    const ahead = shared.ahead.value === object.id;
    const pointed = ahead || shared.pointed.value === object.id;
    const offer =
      pointed && verb && (refusal ? "Not for you now" : `${ahead ? `${keyOf("open")}: ` : ""}${verb}`);
    const listed = shared.listed.value && !walker;
    const usual = walker
      ? priorities.onFoot - 8 * Math.log10(1 + distance(walker.position, centre))
      : (listed ? priorities.listed : 0) + (on ? priorities.on : priorities.usual) + (verb ? 2 : 0);
    return {
      slot: firstSlot + index,
      centre,
      radius: Math.max(16, Math.min(size[2], Math.max(size[0], size[1]) + 16) / 2),
      title: object.title,
      figure: [stateOf(attached), offer].filter(Boolean).join(" · "),
      rank: null,
      look: ["control", on && "on", disabled && "disabled", pointed && "hovered"].filter(Boolean).join(" "),
      priority: pointed ? priorities.pointed : usual,
      essential: pointed || listed,
    };
  });
}

/** The nearest object whose bounds a ray meets. A door that is open is looked through. */
export function fixtureAlong(fixtures: readonly Fixture[], ray: Ray): Fixture | undefined {
  return least(fixtures.filter(isSeen), (fixture) => {
    const { pose, kind, on } = fixture;
    const origin = new Vector3(...unmoved(pose, ray.origin.toArray()));
    const own = new Ray(origin, new Vector3(...turned(ray.direction.toArray(), -pose.turn)));
    const hit = kind.travel && on > 0 ? null : own.intersectBox(boundsOf(fixture), new Vector3());
    return hit?.distanceTo(origin) ?? Infinity;
  });
}

/** What a walker can work from where they stand: within reach, and the most nearly straight ahead. */
export function fixtureAhead(fixtures: readonly Fixture[], { position, yaw }: Stance): Fixture | undefined {
  const chest = sum(position, [0, 0, 32]);
  return least(fixtures, (fixture) => {
    const from = new Vector3(...unmoved(fixture.pose, chest));
    const way = boundsOf(fixture).clampPoint(from, new Vector3()).sub(from);
    const [forward, aside] = turned(way.toArray(), fixture.pose.turn - yaw);
    const reached =
      fixture.attached?.state.verb && way.length() <= armsLength && forward >= Math.abs(aside) / 2;
    return reached ? forward + 3 * Math.abs(aside) : Infinity;
  });
}

/** What the orbit frames while the rows are open. */
export function closeUpOf(fixtures: readonly Fixture[]): Point[] {
  const seen = fixtures.filter(isSeen);
  const workable = seen.filter(({ attached }) => attached?.state.verb);
  const near = ({ object }: Fixture) =>
    workable.some((other) => distance(other.object.position, object.position) <= neighbourhood);
  return (workable.length > 0 ? seen.filter(near) : seen).map(({ object }) => object.position);
}

/** Those that can be worked and stand so near the objects that the edge of their shot would cut through them. */
export function controlsNear(fixtures: readonly Fixture[], objects: readonly Point[]): Point[] {
  return fixtures
    .filter((fixture) => isSeen(fixture) && fixture.attached?.state.verb)
    .map(({ object }) => object.position)
    .filter((spot) => objects.some((place) => distance(place, spot) <= neighbourhood));
}

function least(fixtures: readonly Fixture[], costOf: (fixture: Fixture) => number): Fixture | undefined {
  const costs = fixtures.map(costOf);
  const lowest = Math.min(...costs);
  return lowest < Infinity ? fixtures[costs.indexOf(lowest)] : undefined;
}
