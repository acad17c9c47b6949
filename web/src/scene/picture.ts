import { Scene } from "three";
import { levelColour, mix, palette } from "../format/colours";
import { type Entity, exitSlot, Kind, type Point, person } from "../protocol/entity";
import { centreOf, type Floor } from "../protocol/floor";
import type { Room } from "../protocol/update";
import { Arcs } from "./draw/arcs";
import { Atmosphere } from "./draw/atmosphere";
import { Beams } from "./draw/beams";
import { Ghosts } from "./draw/ghosts";
import { Ground } from "./draw/ground";
import { Marks } from "./draw/marks";
import { Octets } from "./draw/octets";
import { Solids } from "./draw/solids";
import type { Avatar, Cast, Figure } from "./figures";

/** An object with less of the busiest one's rate has no beam. */
const leastBeam = 0.05;

/** How far an object with a stale metric fades towards grey. */
const staleFading = 0.7;

export interface Emphasis {
  selected: number | undefined;
  hovered: number | null;
  /** The height of the busiest object's beam. */
  beamHeight: number;
}

/** How a room looks: which light and which solid stands for what. */
export class Picture extends Scene {
  readonly atmosphere = new Atmosphere();
  readonly solids = new Solids(this.atmosphere);
  readonly marks = new Marks(this.atmosphere);
  readonly beams = new Beams(this.atmosphere);
  readonly arcs = new Arcs(this.atmosphere);
  readonly ghosts = new Ghosts(this.atmosphere);
  private readonly ground = new Ground(this.atmosphere);
  private readonly octets = new Octets(this.atmosphere);
  private exit: Point | undefined;

  constructor() {
    super();
    this.add(this.ground, this.octets, this.solids, this.marks, this.beams, this.arcs, this.ghosts);
  }

  showFloor(floor: Floor, layout: Room["layout"]): void {
    this.ground.show(floor, layout === "octet");
    if (layout === "octet" && floor.grid) this.octets.show(floor.grid);
    else this.octets.empty();
    this.exit = floor.exits.map(centreOf)[0];
  }

  compose(cast: Cast, entities: readonly Entity[], emphasis: Emphasis): void {
    for (const layer of [this.solids, this.marks, this.beams, this.arcs, this.ghosts]) layer.empty();
    for (const figure of cast.figures.values()) this.putFigure(figure, emphasis);
    for (const avatar of cast.avatars.values()) this.putAvatar(avatar);
    this.putArcs(
      entities.filter(({ kind }) => kind === Kind.arc),
      cast,
      emphasis,
    );
  }

  private putFigure(figure: Figure, { selected, hovered, beamHeight }: Emphasis): void {
    const { object, foot, centre, size, yaw, share, beam } = figure;
    const { kind } = object.entity;
    const colour = mix(levelColour(figure.colourLevel), palette.idle, object.stale ? staleFading : 0);
    const highlight = object.slot === selected ? 1 : object.slot === hovered ? 0.7 : 0;
    const hollow = !object.local && kind !== Kind.others;
    this.solids.put({ kind, centre, size, yaw, colour, hollow, highlight });

    // The scales are logarithmic and fixed, so the busiest differs little from the next. Its light is
    // linear and relative to the room.
    const weight = kind === Kind.others ? 0 : share ** 2;
    if (object.rate > 0) this.marks.glow(foot, size * (1.1 + 1.5 * weight), colour, 0.3 + 0.45 * weight);
    if (beam > leastBeam) {
      this.beams.beam(
        centre,
        size / 2 + beamHeight * beam,
        size * (0.16 + 0.2 * beam),
        colour,
        0.4 + 0.6 * beam ** 3,
      );
    }

    const radius = 0.8 * size + 6;
    if (object.rank === 1) this.marks.ring(foot, radius, colour, 0.9);
    if (highlight > 0) this.marks.brackets(foot, radius + 11, palette.accent, highlight ** 2);
    if (object.alert) {
      this.marks.ring(foot, radius + 22, palette.alert, 1);
      this.marks.glow(foot, 2 * radius + 22, palette.alert, 0.7);
    }
  }

  private putAvatar({ foot, anchor, yaw, ghost }: Avatar): void {
    if (ghost) {
      this.ghosts.ghost(anchor, yaw);
      this.marks.ring(foot, 0.8 * person.width, palette.person, 0.35);
      return;
    }
    this.solids.put({ kind: Kind.person, centre: anchor, size: person.height, yaw, colour: palette.person });
    this.marks.ring(foot, 0.8 * person.width, palette.accent, 0.8);
  }

  private putArcs(arcs: Entity[], cast: Cast, { selected, hovered }: Emphasis): void {
    const endOf = (slot: number) => (slot === exitSlot ? this.exit : cast.figures.get(slot)?.anchor);
    const topLevel = Math.max(...arcs.map(({ colour }) => colour));
    const focus = hovered ?? selected;
    const focused = arcs.filter(({ ends }) => focus !== undefined && ends.includes(focus));
    for (const arc of arcs) {
      const [from, to] = arc.ends.map(endOf);
      if (!from || !to) continue;
      const weight = 2 ** ((arc.colour - topLevel) / 24);
      const usual = 0.42 + 0.58 * weight;
      const strength = focused.length === 0 ? usual : focused.includes(arc) ? 1 : 0.55 * usual;
      this.arcs.arc({ from, to, width: 2 + 2.5 * weight, colour: levelColour(arc.colour), strength });
    }
  }
}
