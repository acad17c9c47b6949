// The browser's part of `go run ./bench browser`, which starts the server and judges the figures.
import { readFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import type { CDPSession } from "playwright-core";
import { expect, test } from "vitest";
import { launchForFile } from "./support/browser";
import { counting, usageOf } from "./support/usage";

interface Order {
  url: string;
  /** Visited in turn, round after round. */
  rooms: string[];
  changes: number;
}

const visit = launchForFile();

test("draw calls, heap and size", async () => {
  const file = process.env.BENCH_FILE;
  const { url, rooms, changes }: Order = JSON.parse(readFileSync(file, "utf8"));
  const sizes: Record<string, Promise<number>> = {};
  const { page } = await visit(
    { url: new URL(url) },
    {
      viewport: { width: 960, height: 540 },
      prepare(visitor) {
        visitor.page.on("response", (response) => {
          const { pathname } = new URL(response.url());
          if (response.ok() && !pathname.startsWith("/api/"))
            sizes[pathname] = response.body().then((body) => gzipSync(body).length);
        });
        return counting(visitor);
      },
    },
  );
  await page.locator(".label[data-side]").first().waitFor();
  const tools = await page.context().newCDPSession(page);

  let [visits, mostObjects] = [0, 0];
  const tour = async (stops: number) => {
    for (let stop = 0; stop < stops; stop++)
      mostObjects = Math.max(mostObjects, await page.evaluate(enter, rooms[++visits % rooms.length]));
  };
  // Each reading is taken in the same room.
  const held = async () => {
    await tour(rooms.length - (visits % rooms.length));
    for (let collection = 0; collection < 2; collection++) await tools.send("HeapProfiler.collectGarbage");
    const { backingStorageSize = 0 } = await tools.send("Runtime.getHeapUsage");
    const { data, code } = await weighHeap(tools);
    const { nodes, jsEventListeners } = await tools.send("Memory.getDOMCounters");
    const { resources } = await usageOf(page);
    return { visits, heap: data + backingStorageSize, code, nodes, listeners: jsEventListeners, resources };
  };
  // The cache of labels takes over a round to reach its bound.
  await tour(Math.ceil(changes * 0.3) - 1);
  const before = await held();
  await tour(changes - 1);
  const after = await held();

  const { mostDraws } = await usageOf(page);
  expect(mostDraws).toBeGreaterThan(3);
  const files = Object.fromEntries(
    await Promise.all(Object.entries(sizes).map(async ([path, size]) => [path, await size])),
  );
  writeFileSync(file, JSON.stringify({ mostDraws, mostObjects, before, after, files }));
});

/** Returns the bytes of the page's script data, and of the code that the browser has compiled for it. */
async function weighHeap(tools: CDPSession) {
  const chunks: string[] = [];
  const gather = ({ chunk }) => chunks.push(chunk);
  tools.on("HeapProfiler.addHeapSnapshotChunk", gather);
  await tools.send("HeapProfiler.takeHeapSnapshot");
  tools.off("HeapProfiler.addHeapSnapshotChunk", gather);
  const { snapshot, nodes } = JSON.parse(chunks.join(""));
  const { node_fields: fields, node_types: types } = snapshot.meta;
  const [typeAt, sizeAt] = [fields.indexOf("type"), fields.indexOf("self_size")];
  const bytes = { data: 0, code: 0, native: 0 };
  for (let node = 0; node < nodes.length; node += fields.length) {
    const type = types[typeAt][nodes[node + typeAt]];
    bytes[type in bytes ? type : "data"] += nodes[node + sizeAt];
  }
  return bytes;
}

/** Goes to a room, waits until it is drawn, and returns how many objects it has. Runs in the page. */
async function enter(room: string): Promise<number> {
  const until = async (holds: () => unknown) => {
    for (const start = performance.now(); !holds(); await new Promise(requestAnimationFrame))
      if (performance.now() - start > 120_000) throw new Error(`${room} was not shown`);
  };
  const title = () => document.querySelector("h1").textContent;
  const [left, { frames }] = [title(), window.usage];
  location.hash = `room=${room}`;
  await until(() => title() !== left && document.querySelector(".room-table tbody .title"));
  await new Promise(requestAnimationFrame);
  await until(() => window.usage.frames > frames);
  return Number(document.querySelector("[role=grid]").ariaRowCount) - 2;
}
