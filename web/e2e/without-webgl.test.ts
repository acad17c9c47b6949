import { expect, test } from "vitest";
import { launchForFile, withoutWebGL } from "./support/browser";
import { captureStart, office, writeCapture } from "./support/captures";
import { startServer } from "./support/server";

const visit = launchForFile(withoutWebGL);

test("without WebGL the table goes through all levels, and on to a flow's peer and its past", async () => {
  const visitor = await visit(await startServer(["open", writeCapture(office)]));
  await visitor.sees(".headline", "WebGL is not available");
  await visitor.replayEnds();
  await visitor.isIn("lobby");
  for (const room of ["subnet/10.1.0.0/24", "host/10.1.0.20", "host/10.2.0.7"]) {
    await visitor.press("t", "Home", "Enter");
    await visitor.isIn(room);
  }
  expect(await visitor.page.locator(".backdrop, .camera-controls").count()).toBe(0);

  await visitor.press("j", "Home");
  await visitor.standsAt(captureStart);
  await visitor.sees(".inspector tfoot", "60,000");
});

test("the search selects a host that was among the others", async () => {
  const talks = Array.from({ length: 300 }, (_, index) => ({
    from: "10.1.0.20",
    to: `198.51.${index >> 8}.${index & 255}`,
    bytes: 9000 - index,
  }));
  const visitor = await visit(await startServer(["open", writeCapture(talks)]));
  await visitor.replayEnds();
  await visitor.searches("198.51.1.43");
  await visitor.press("Enter");
  await visitor.isIn("subnet/198.51.0.0/16");
  await visitor.sees("tr[aria-selected=true]", "198.51.1.43");
});
