import { counted, exact } from "../format/units";
import { AlertCount } from "./alerts/signs";
import { keyOf } from "./commands/registry";
import { usePage } from "./context";
import { PlaceLink } from "./place-link";
import { Search } from "./search/search";

const maxNamesShown = 3;

export function TopBar() {
  const { store, actions } = usePage();
  const sourcesOpen = store.sourcesOpen.value;
  return (
    <header class="top-bar">
      <span class="brand">
        <img src="assets/icon.svg" alt="" width="18" height="18" />
        Flowhall
      </span>
      <Breadcrumb />
      <Search />
      <WhoIsHere />
      <GhostCount />
      <AlertCount />
      <Badge />
      <button
        type="button"
        title={`Source health (${keyOf("sources")})`}
        aria-expanded={sourcesOpen}
        onClick={() => actions.showSources(!sourcesOpen)}
      >
        Sources
      </button>
      <button type="button" aria-label="Keys" title="Keys" onClick={() => actions.showHelp(true)}>
        ?
      </button>
    </header>
  );
}

function Breadcrumb() {
  const path = usePage().store.room.value?.path ?? [];
  return (
    <nav class="breadcrumb" aria-label="Breadcrumb">
      <ol>
        {path.map((link, index) => (
          <li key={link.room}>
            {index < path.length - 1 ? (
              <PlaceLink link={link} />
            ) : (
              <span aria-current="location">{link.text}</span>
            )}
          </li>
        ))}
      </ol>
    </nav>
  );
}

function WhoIsHere() {
  const roster = usePage().store.roster.value;
  if (!roster) return null;
  const people = (roster.people ?? []).toSorted((a, b) => Number(b.you ?? false) - Number(a.you ?? false));
  return (
    <section class="people" aria-label="Who is here">
      {people.slice(0, maxNamesShown).map(({ slot, name, role, you }) => (
        <span class="person" key={slot} title={role}>
          <bdi>{name}</bdi>
          {you && <span class="muted"> (you)</span>}
        </span>
      ))}
      <span class="muted">
        {exact(roster.in_room)} here · {exact(roster.online)} online
      </span>
    </section>
  );
}

function GhostCount() {
  const { store, actions } = usePage();
  const count = store.roster.value?.ghosts?.length ?? 0;
  if (count === 0) return null;
  return (
    <button
      type="button"
      aria-expanded={store.drawer.value === "ghosts"}
      onClick={() => actions.toggleDrawer("ghosts")}
    >
      {counted(count, "ghost")} <kbd>{keyOf("ghosts")}</kbd>
    </button>
  );
}

function Badge() {
  const { store } = usePage();
  const mode = store.clock.value?.mode;
  if (!mode) return null;
  const state = store.online.value ? mode : "stale";
  return (
    <span class={`badge ${state}`} role="status">
      {state.toUpperCase()}
    </span>
  );
}
