import type { Intent } from "./walker";

/** The keys that are held down, by their place on the keyboard, so that WASD works in any layout. */
export class HeldKeys {
  private readonly held = new Set<string>();

  constructor() {
    const press = (event: KeyboardEvent) => {
      const typing = event.target instanceof Element && event.target.closest("input, textarea, select");
      if (!typing && !event.defaultPrevented && !event.ctrlKey && !event.metaKey && !event.altKey)
        this.held.add(event.code);
    };
    addEventListener("keydown", press);
    addEventListener("keyup", (event) => this.held.delete(event.code));
    addEventListener("blur", () => this.held.clear());
  }

  get intent(): Intent {
    const any = (...codes: string[]) => Number(codes.some((code) => this.held.has(code)));
    return {
      forward: any("KeyW", "ArrowUp") - any("KeyS", "ArrowDown"),
      right: any("KeyD") - any("KeyA"),
      turnLeft: any("ArrowLeft") - any("ArrowRight"),
      run: any("ShiftLeft", "ShiftRight") > 0,
    };
  }
}
