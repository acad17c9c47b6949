import type { Disc, Rect } from "../camera/lens";

export type Side = "below" | "above" | "right" | "left";

/** A label's place: its box, and the line from there to its object. */
export interface Placement {
  side: Side;
  /** How many steps farther out than the nearest place it is. */
  tier: number;
  box: Rect;
  stem: Rect;
}

const nearestGap = 5;
const tierStep = 40;
/** A stem ends this many radii from its object's middle, which is on the object whatever its shape. */
const stemEnd = 0.62;

export function beside(
  disc: Disc,
  size: { width: number; height: number },
  side: Side,
  tier: number,
): Placement {
  const { width, height } = size;
  const [x, y] = [Math.round(disc.x), Math.round(disc.y)];
  const away = Math.round(disc.radius) + nearestGap + tier * tierStep;
  const near = Math.round(stemEnd * disc.radius);
  const length = away - near;
  const [left, top] = [x - Math.round(width / 2), y - Math.round(height / 2)];
  const place = (boxX: number, boxY: number, stem: Rect) => ({
    side,
    tier,
    box: { x: boxX, y: boxY, width, height },
    stem,
  });
  switch (side) {
    case "below":
      return place(left, y + away, { x, y: y + near, width: 0, height: length });
    case "above":
      return place(left, y - away - height, { x, y: y - away, width: 0, height: length });
    case "right":
      return place(x + away, top, { x: x + near, y, width: length, height: 0 });
    case "left":
      return place(x - away - width, top, { x: x - away, y, width: length, height: 0 });
  }
}

export const pointAt = (x: number, y: number): Rect => ({ x, y, width: 0, height: 0 });

export function overlap(a: Rect, b: Rect, gap = 0): boolean {
  return (
    a.x < b.x + b.width + gap &&
    b.x < a.x + a.width + gap &&
    a.y < b.y + b.height + gap &&
    b.y < a.y + a.height + gap
  );
}

export function contains(outer: Rect, inner: Rect, gap = 0): boolean {
  const [x, y] = [inner.x - outer.x, inner.y - outer.y];
  return (
    x >= gap && y >= gap && x + inner.width + gap <= outer.width && y + inner.height + gap <= outer.height
  );
}

/** Whether a box comes within `reach` radii of a disc's middle. */
export function covers(box: Rect, { x, y, radius }: Disc, reach: number): boolean {
  const gap = reach * radius;
  return box.x < x + gap && x < box.x + box.width + gap && box.y < y + gap && y < box.y + box.height + gap;
}

/** Whether the middle of one sphere is behind another. */
export function isBehind(disc: Disc, other: Disc): boolean {
  return other.depth < disc.depth && Math.hypot(disc.x - other.x, disc.y - other.y) < 0.7 * other.radius;
}

/** A label that hangs from a point, without a stem. */
export function over({ x, y }: Disc, { width, height }: Pick<Rect, "width" | "height">): Placement {
  const box = { x: Math.round(x - width / 2), y: Math.round(y - height / 3), width, height };
  return { box, stem: pointAt(x, y), side: "below", tier: 0 };
}
