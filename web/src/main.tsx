import { computed } from "@preact/signals";
import { render } from "preact";
import { VideoExport } from "./capture/video";
import { secondOf } from "./format/time";
import { fetchFloor } from "./net/api";
import { Client } from "./net/client";
import { dial } from "./net/dial";
import { fetchTags, fetchTimeline } from "./net/recording";
import { App } from "./panels/app";
import { PageContext } from "./panels/context";
import type { Send } from "./protocol/command";
import { openGraphics } from "./scene/renderer";
import { Actions } from "./state/actions";
import { dropToken, followAddress, parseFragment } from "./state/address";
import { Chime } from "./state/chime";
import { Filtering } from "./state/filtering";
import { followFloor } from "./state/floors";
import { Listing } from "./state/listing";
import { Steering } from "./state/steering";
import { Store } from "./state/store";
import { Travel } from "./state/travel";
import { rememberZone } from "./state/zone";
import { TimelineFeed } from "./timeline/feed";
import { fetchStretches } from "./timeline/stretches";
import { TimelineView } from "./timeline/view";

dropToken();

const store = new Store();
const client = new Client(store);
const send: Send = (command) => client.command(command);
const actions = new Actions(store, send);
const steering = new Steering(store, send);
const filtering = new Filtering(store, (command) => client.ask(command));
const travel = new Travel(store, actions, steering, filtering);
const chime = new Chime(store);
const recorded = computed(() => store.extent.value !== null);
const stretches = new Listing(
  computed(() => (recorded.value ? store.revision.value : null)),
  () => fetchStretches(store.extent.peek(), fetchTimeline),
);
const timeline = new TimelineView(store, stretches.items);
const feed = new TimelineFeed(store, timeline, fetchTimeline);
const tags = new Listing(store.revision, fetchTags);
const graphics = openGraphics(document.createElement("canvas"));
const video = graphics && new VideoExport(graphics, store, steering);

rememberZone(store);
followFloor(store, fetchFloor);
followAddress(store, {
  enter: (place) => actions.enter(place),
  standAt: async (time) =>
    time ? (await steering.pause()) && steering.seek(secondOf(time)) : steering.goHome(),
  filter: (text) => filtering.apply(text),
});

render(
  <PageContext.Provider
    value={{ store, actions, steering, filtering, travel, chime, timeline, feed, tags, graphics, video }}
  >
    <App />
  </PageContext.Provider>,
  document.body,
);

const forcedTransport = new URLSearchParams(location.search).get("transport");
void client.run(
  () => dial(forcedTransport),
  () => parseFragment(location.hash),
);
