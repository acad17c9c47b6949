import type { Page } from "playwright-core";
import type { Visitor } from "./visitor";

/** Notes every text that the page paints on a canvas, for `paintedOn`. */
export const notingPaint = ({ page }: Visitor) =>
  page.addInitScript(() => {
    const painted = new Set<string>();
    const { fillText } = CanvasRenderingContext2D.prototype;
    CanvasRenderingContext2D.prototype.fillText = function (text, ...place) {
      painted.add(text);
      fillText.call(this, text, ...place);
    };
    Object.assign(window, { painted });
  });

export const paintedOn = (page: Page): Promise<string[]> => page.evaluate(() => [...window.painted]);
