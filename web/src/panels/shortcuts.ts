import { isPossible } from "./commands/command";
import { commands } from "./commands/registry";
import type { Page } from "./context";
import { focusOn, ids } from "./ids";

/** The elements that have a use of their own for a key. */
function ownersOf(key: string): string {
  const typing = "dialog, input, textarea";
  if (key === "enter" || key === " ") return `${typing}, select, button, a, summary`;
  return key.startsWith("arrow") ? `${typing}, select, .drawer, .sheet` : typing;
}

/** What a key does now. While the page of sources covers the room, none may act on the room unseen. */
function effectOf(page: Page, key: string, { shiftKey, repeat }: KeyboardEvent): (() => unknown) | undefined {
  const { sourcesOpen, walking, sideCovered } = page.store;
  if (key === "arrowdown" || key === "arrowup")
    return sourcesOpen.value || walking.value || sideCovered.value ? undefined : () => focusOn(ids.table);
  const boundTo = (name: string) => Object.values(commands).find(({ keys }) => keys.includes(name));
  // On foot, Shift is held to run.
  const command = (shiftKey && !walking.value && boundTo(`shift+${key}`)) || boundTo(key);
  if (!command || (repeat && !command.repeats) || (sourcesOpen.value && !command.anywhere)) return undefined;
  return isPossible(command, page) ? () => command.run(page) : undefined;
}

/** Listens for the keys that work anywhere on the page. Returns the function that stops it. */
export function listenForShortcuts(page: Page): () => void {
  const press = (event: KeyboardEvent) => {
    const key = event.key.toLowerCase();
    // Many layouts type brackets with AltGr or Option.
    const typedWithAlt = event.altKey && "[]{}".includes(key);
    if (event.defaultPrevented || event.metaKey || ((event.ctrlKey || event.altKey) && !typedWithAlt)) return;
    // A dialog that has just closed may still have the focus.
    const owner = event.target instanceof Element ? event.target.closest(ownersOf(key)) : null;
    if (owner && !owner.matches("dialog:not([open])")) return;
    const effect = effectOf(page, key, event);
    if (!effect) return;
    event.preventDefault();
    effect();
  };
  addEventListener("keydown", press);
  return () => removeEventListener("keydown", press);
}
