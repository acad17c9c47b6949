// Remakes docs/images/team.png from the demo.
import { statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { repository } from "./support/binary";
import { launchForFile, withoutWebGL } from "./support/browser";
import { poseAsGraphicsCard } from "./support/graphics";
import { asUser, startServer } from "./support/server";

const visit = launchForFile();
const visitWithoutScene = launchForFile(withoutWebGL);

test("two people review together, and one points", async () => {
  const server = await startServer(["demo"], { settings: { TZ: "UTC" } });
  const fragment = "#room=subnet/10.1.1.0/24";
  const colleague = await visitWithoutScene(await asUser(server, "night-shift"), {
    fragment,
    viewport: { width: 900, height: 500 },
  });
  const visitor = await visit(await asUser(server, "on-call", "admin"), {
    viewport: { width: 1200, height: 660 },
    timezoneId: "UTC",
    prepare: ({ page }) => page.addInitScript(poseAsGraphicsCard),
  });
  await visitor.isIn("lobby");
  await colleague.isIn(/^subnet/);
  await colleague.press("t", "Home");
  await colleague.hasSelected(/^host/);
  await colleague.press("q", "Shift+C");
  await visitor.button("Accept").click();
  await visitor.sees(".company", "With night-shift");
  const earlier = (await colleague.second()) - 30;
  await colleague.goesTo(earlier);
  await colleague.press("y");
  const clock = new Date(earlier * 1000).toISOString().slice(11, 19);
  await colleague.page
    .getByLabel("Message")
    .fill(`Look at ${colleague.place.select.slice(5)}, from ${clock} UTC on`);
  await colleague.press("Enter");
  await visitor.press("y");
  await visitor.sees(".chat-line", "Look at");
  await visitor.sees(".members", "has the controls");
  await visitor.sees(".label.pointer[data-side]", "night-shift");
  await visitor.page.mouse.move(100, 300);
  await visitor.page.mouse.wheel(0, 330);
  await visitor.button(/^Reset view/).waitFor();
  await visitor.nextFrames();
  expect(await visitor.labelFaults()).toEqual([]);
  const path = join(repository, "docs/images/team.png");
  const { y, width } = await visitor.page.locator(".time-bar").boundingBox();
  await visitor.page.screenshot({ path, clip: { x: 0, y: 0, width, height: y } });
  expect(statSync(path).size).toBeLessThan(250_000);
});
