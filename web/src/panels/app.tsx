import { useLayoutEffect } from "preact/hooks";
import { Banners } from "./banners";
import { AdminConsole } from "./console/console";
import { usePage } from "./context";
import { Drawers } from "./drawers/drawers";
import { Headline } from "./headline";
import { Help } from "./help";
import { Messages } from "./messages";
import { Settings } from "./settings/settings";
import { listenForShortcuts } from "./shortcuts";
import { Side } from "./side";
import { SourcesPage } from "./sources/page";
import { Stage } from "./stage";
import { Subtitles } from "./team/subtitles";
import { TimeBar } from "./time/bar";
import { TopBar } from "./top-bar";
import { TourCard } from "./tour";

export function App() {
  const page = usePage();
  const { store, graphics } = page;
  useLayoutEffect(() => listenForShortcuts(page), [page]);

  return (
    <div
      class="app"
      data-scene={graphics ? "shown" : "none"}
      data-covered={store.sourcesOpen.value}
      data-wall={store.wall.value}
      data-scene-lost={store.sceneLost.value}
      data-gap={store.clock.value?.gap}
      data-online={String(store.online.value)}
    >
      <TopBar />
      <Banners />
      {graphics ? <Stage graphics={graphics} /> : <Headline />}
      {!graphics && <TourCard />}
      <Side />
      {store.sourcesOpen.value && <SourcesPage />}
      <TimeBar />
      <Drawers />
      {!graphics && <Subtitles />}
      <Messages />
      {store.dialog.value === "keys" && <Help />}
      {store.dialog.value === "settings" && <Settings />}
      {store.dialog.value === "console" && <AdminConsole />}
    </div>
  );
}
