import { useEffect } from "preact/hooks";
import { shownIn } from "../format/words";
import type { Store } from "../state/store";
import { usePage } from "./context";
import { Errands } from "./errands";

const noticeMs = 6000;

/** What keeps the room from showing, and the latest refusal. */
export function Messages() {
  const { store, graphics } = usePage();
  const notice = store.notice.value;
  useEffect(() => {
    const timer = setTimeout(() => {
      if (store.notice.value === notice) store.notice.value = null;
    }, noticeMs);
    return () => clearTimeout(timer);
  }, [store, notice]);

  const condition = store.sourcesOpen.value && store.online.value ? null : conditionOf(store);
  return (
    <div class="messages" aria-live="polite">
      {!graphics && <Errands />}
      {notice && <p class="notice">{notice.text}</p>}
      {condition && (
        <section class="condition" key={condition.title}>
          <h2>{condition.title}</h2>
          {condition.text && <p class="muted">{condition.text}</p>}
          {store.status.value.phase === "dismissed" && (
            <button type="button" onClick={() => location.reload()}>
              Connect again
            </button>
          )}
        </section>
      )}
    </div>
  );
}

function conditionOf(store: Store): { title: string; text?: string } | null {
  const status = store.status.value;
  const room = store.room.value;
  if (status.phase === "unauthorized") return { title: "You are not signed in" };
  if (status.phase === "dismissed") return { title: "Disconnected", text: status.reason };
  if (status.phase === "offline")
    return { title: room ? "Reconnecting…" : "Connecting…", text: status.problem };
  if (!room) return { title: "Connecting…" };
  if (!store.entities.value) return { title: "Entering the room…" };
  if (store.sceneLost.value)
    return {
      title: "The 3D view was interrupted",
      text: "It comes back by itself. All else works meanwhile.",
    };
  if (store.clock.value?.gap)
    return {
      title: "Nothing was recorded at this time",
      text: "The figures say nothing about the traffic then.",
    };
  if (store.picked.value.size > 0) return null;
  if (store.filter.value.text)
    return { title: `The filter picks no ${shownIn[room.level]} here`, text: store.filter.value.text };
  const { waiting } = store.sources.value;
  if (waiting && room.level === "lobby" && !store.replaying.value)
    return { title: "No traffic yet", text: waiting };
  return { title: `No ${shownIn[room.level]}s here`, text: "The room fills when traffic comes." };
}
