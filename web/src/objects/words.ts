import { secondOf, type Zone } from "../format/time";
import { kindOf } from "./kinds";
import type { Attached } from "./shared";

/** An object's state, for its label and its row. */
export function stateOf(attached: Attached): string {
  const { object, state } = attached;
  if (state.disabled) return "Disabled";
  const words = kindOf(object).words?.(attached) ?? state.text;
  return [words, object.idle && "Wired to nothing"].filter(Boolean).join(" · ");
}

/** Who put it in its state, and for how long: "by night-shift at 09:30:12, until 10:30:12". */
export function historyOf({ state: { text, by, since, until } }: Attached, zone: Zone): string {
  const at = (time: string) => zone.parts(secondOf(time));
  const who = by && !text?.endsWith(` ${by}`) ? `by ${by} at` : "since";
  const start = since && `${who} ${at(since).clock}`;
  const sameDay = until && since && at(until).date === at(since).date;
  const end = until && `until ${sameDay ? at(until).clock : zone.format(secondOf(until))}`;
  return [start, end].filter(Boolean).join(", ");
}
