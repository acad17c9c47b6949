// Every command of the page. The keys, the search, the help and the hints on buttons all read this.
import { type Command, type Commands, keyName } from "./command";
import { keeping } from "./keeping";
import { places } from "./places";
import { questions } from "./questions";
import { time, timeline } from "./time";

export const groups = {
  Questions: questions,
  Places: places,
  Time: time,
  Timeline: timeline,
  Keeping: keeping,
} satisfies Record<string, Commands>;

const all = { ...questions, ...places, ...time, ...timeline, ...keeping };

export type CommandId = keyof typeof all;
export const commands: Record<CommandId, Command> = all;

/** A command's first key, to be shown. */
export const keyOf = (id: CommandId): string => keyName(commands[id].keys[0] ?? "");
