import type { Page } from "playwright-core";
import type { Visitor } from "./visitor";

/** Counts the page's calls of WebGL in `window.usage`. */
function countWebGLCalls(): void {
  const usage = { frames: 0, draws: 0, mostDraws: 0, resources: 0 };
  const counters: [RegExp, (first: unknown) => unknown][] = [
    [
      /^clear$/,
      (parts: number) =>
        parts & gl.COLOR_BUFFER_BIT && Object.assign(usage, { frames: usage.frames + 1, draws: 0 }),
    ],
    [
      /^draw(Arrays|Elements)/,
      () => Object.assign(usage, { mostDraws: Math.max(usage.mostDraws, ++usage.draws) }),
    ],
    [/^create(Buffer|Texture|Program|VertexArray)$/, () => usage.resources++],
    [/^delete(Buffer|Texture|Program|VertexArray)$/, () => usage.resources--],
  ];
  const gl = WebGL2RenderingContext.prototype;
  for (const [pattern, count] of counters) {
    for (const name of Object.keys(gl).filter((name) => pattern.test(name))) {
      const call = gl[name];
      gl[name] = function (...args: unknown[]) {
        count(args[0]);
        return call.apply(this, args);
      };
    }
  }
  Object.assign(window, { usage });
}

export const counting = ({ page }: Visitor) => page.addInitScript(countWebGLCalls);
export const usageOf = (page: Page) => page.evaluate(() => window.usage);
