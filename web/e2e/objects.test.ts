import { expect, test } from "vitest";
import { launchForFile, withoutWebGL } from "./support/browser";
import { asUser, call, startServer } from "./support/server";
import type { Visitor } from "./support/visitor";

const visit = launchForFile(withoutWebGL);
const visitWithScene = launchForFile();
const subnet = "subnet/10.10.0.0/24";
const row = ".control-rows li";
const label = ".label.control[data-side]";

/** Opens the rows by their key, which puts the focus on the first that can be worked. */
async function listsControls(visitor: Visitor): Promise<void> {
  await visitor.page.locator(".room-controls").waitFor();
  await visitor.press("Shift+O");
}

test("the carrier of the on-call key mutes a subnet, and the others and a replay see it", async () => {
  const server = await startServer(["demo", "--history", "--recent=0"]);
  const [kari, ola] = await Promise.all([
    // When a test closes a page, only over TCP does the server hear of it at once.
    asUser(server, "kari").then((own) => visit(own, { transport: "websocket" })),
    asUser(server, "ola").then((own) => visit(own, { fragment: `#room=${subnet}` })),
  ]);
  await ola.sees(".open-alerts", "sweeps");
  const before = (await ola.second()) - 1;

  await listsControls(kari);
  await kari.sees(`${row}:focus-within`, /On-call key.*In its box/);
  await kari.press("Enter");
  await kari.sees(row, "Carried by kari");
  await kari.searches(subnet.replace("subnet/", ""));
  await kari.press("Enter");
  await kari.hasSelected(subnet);
  await kari.searches("maintenance desk");
  await kari.sees('[role="option"][aria-selected="true"]', /Beam.*Maintenance desk/);
  await kari.press("Enter");
  await kari.isIn(subnet);
  await kari.sees(".carried", "on-call");
  await kari.sees(row, /On-call lock.*Opens for you/);
  await listsControls(kari);
  await kari.press("ArrowDown");
  await kari.sees(`${row}:focus-within`, /Maintenance.*Off/);
  await kari.press("Enter");
  await kari.sees(row, /Maintenance.*On by kari.*until/);
  const after = (await kari.second()) + 2;

  await ola.page.locator(".open-alerts button", { hasText: "sweeps" }).waitFor({ state: "detached" });
  await ola.press("!");
  await ola.sees(".alert-card.muted", /sweeps.*Muted/);
  await ola.press("Escape");
  await listsControls(ola);
  const reason = "This needs the on-call key, which kari carries.";
  await ola.sees(`${row}:focus-within`, reason);
  await ola.press("Enter");
  await ola.sees(".notice", reason);
  await ola.sees(row, /On-call lock.*Locked/);

  const late = await visitWithScene(await asUser(server, "siri"), { fragment: `#room=${subnet}` });
  await listsControls(late);
  await late.sees(label, /^MaintenanceOn/);
  await late.sees(label, /^Alcove doorOpen/);

  // On foot from the desk: past the switch, through the open door and into the trigger behind it.
  await late.press("f");
  await late.searches("maintenance desk");
  await late.sees('[role="option"][aria-selected="true"]', "Beam");
  await late.press("Enter");
  await late.sees(`${label}.hovered`, "Maintenance");
  await late.press("Enter");
  await late.sees(".notice", reason);
  await late.page.keyboard.down("w");
  await expect.poll(async () => JSON.stringify(await call(server, "tags"))).toContain("Checkpoint");
  await late.page.keyboard.up("w");

  await kari.page.close();
  await ola.sees(row, "This needs the on-call key, which is in its box.");
  await ola.goesTo(before);
  await ola.sees(row, /Maintenance.*Off/);
  await ola.sees(row, /Alcove door.*Closed/);
  await ola.goesTo(after);
  await ola.sees(row, /Maintenance.*On by kari/);
  await ola.sees(row, /Alcove door.*Open by kari/);
  await ola.press("l");
  await ola.sees(row, "Carried by kari");
});
