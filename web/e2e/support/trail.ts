import type { Page } from "playwright-core";

/** Returns a list that fills with the places of the feet, as the page reports them to the server. */
export function trailOf(page: Page): { x: number; y: number; z: number }[] {
  const trail = [];
  page.on("websocket", (socket) =>
    socket.on("framesent", ({ payload }: { payload: Buffer }) => {
      const isWalkingInput = payload[0] === 2 && payload[15] === 1;
      if (isWalkingInput)
        trail.push({ x: payload.readInt16LE(16), y: payload.readInt16LE(18), z: payload.readInt16LE(20) });
    }),
  );
  return trail;
}
