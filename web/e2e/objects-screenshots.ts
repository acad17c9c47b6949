// Remakes docs/images/objects.png.
import { statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { repository } from "./support/binary";
import { launchForFile } from "./support/browser";
import { poseAsGraphicsCard } from "./support/graphics";
import { asUser, startServer } from "./support/server";

const visit = launchForFile();

test("a subnet's desk, in maintenance", async () => {
  const kari = await visit(await asUser(await startServer(["demo"]), "kari"), {
    prepare: ({ page }) => page.addInitScript(poseAsGraphicsCard),
  });
  await kari.button(/^Controls/).click();
  await kari.button("Take the key").click();
  await kari.sees(".carried", "on-call");
  await kari.page.goto(new URL("#room=subnet/10.1.0.0/24", kari.page.url()).href);
  await kari.button("Turn on").click();
  await kari.sees(".label[data-side]", /Alcove door.*Open/);
  await kari.nextFrames(8);
  const path = join(repository, "docs/images/objects.png");
  await kari.page.screenshot({ path, clip: { x: 0, y: 46, width: 1280, height: 551 } });
  expect(statSync(path).size).toBeLessThan(250_000);
});
