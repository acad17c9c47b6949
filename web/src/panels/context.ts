import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { VideoExport } from "../capture/video";
import type { Desk } from "../desk";
import type { Tag } from "../net/recording";
import type { PlanView } from "../plan/view";
import type { Graphics } from "../scene/renderer";
import type { Actions } from "../state/actions";
import type { Chat } from "../state/chat";
import type { Chime } from "../state/chime";
import type { Filtering } from "../state/filtering";
import type { Listing } from "../state/listing";
import type { Preferences } from "../state/preferences";
import type { Steering } from "../state/steering";
import type { Store } from "../state/store";
import type { Teamwork } from "../state/teamwork";
import type { Tour } from "../state/tour";
import type { Travel } from "../state/travel";
import type { Wall } from "../state/wall";
import type { TimelineFeed } from "../timeline/feed";
import type { TimelineView } from "../timeline/view";

export interface Page {
  store: Store;
  actions: Actions;
  steering: Steering;
  filtering: Filtering;
  travel: Travel;
  tour: Tour;
  wall: Wall;
  chime: Chime;
  preferences: Preferences;
  teamwork: Teamwork;
  chat: Chat;
  plan: PlanView;
  desk: Desk;
  timeline: TimelineView;
  feed: TimelineFeed;
  tags: Listing<Tag>;
  /** Null without WebGL, as is `video`. */
  graphics: Graphics | null;
  video: VideoExport | null;
}

export const PageContext = createContext<Page | null>(null);

export function usePage(): Page {
  const page = useContext(PageContext);
  if (!page) throw new Error("a panel is outside the PageContext");
  return page;
}
