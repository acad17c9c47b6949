import { X } from "lucide-preact";
import { SubjectActions } from "../desk";
import { sitedAddressIn } from "../format/filters";
import { secondOf, type Zone } from "../format/time";
import { about, exact, inRateUnit, rateUnit, withRateUnit } from "../format/units";
import { capitalised, estimateNote, memberOf } from "../format/words";
import type { Fact, Subject, Traffic } from "../protocol/update";
import { commands, keyOf } from "./commands/registry";
import { usePage } from "./context";
import { IconButton } from "./icon-button";
import { PlaceLink } from "./place-link";
import { Position } from "./position";

/** The exact numbers of the selection, else of the room. */
export function Inspector() {
  const page = usePage();
  const { store, actions, graphics } = page;
  const selected = store.selection.value.subject;
  const subject = selected ?? store.summary.value;
  if (!subject)
    return (
      <section class="inspector" aria-label="Inspector">
        <p class="empty">Loading…</p>
      </section>
    );
  const address = sitedAddressIn(subject.ref, subject.site);

  return (
    <section class="inspector" aria-label="Inspector">
      <header>
        <hgroup>
          <h2 title={subject.title}>{subject.title}</h2>
          <p class="muted">
            {[
              selected ? capitalised(subject.kind) : "This room",
              subject.detail,
              subject.site && `site ${subject.site}`,
            ]
              .filter(Boolean)
              .join(" · ")}
          </p>
        </hgroup>
        {address && store.extent.value && (
          <button
            type="button"
            title={`Search the recording for ${address} (${keyOf("history")})`}
            onClick={() => actions.askWhoTalked(address)}
          >
            Who talked to it?
          </button>
        )}
        {graphics && store.uplink.value && store.room.value?.level === "lobby" && !address && (
          <button type="button" onClick={() => commands.uplink.run(page)}>
            Uplink <kbd>{keyOf("uplink")}</kbd>
          </button>
        )}
        {selected && (
          <IconButton icon={X} label="Clear the selection" onClick={() => actions.select(undefined)} />
        )}
      </header>
      <div class="inspector-body">
        <SubjectActions subject={subject} />
        {subject.links?.length ? (
          <p class="links">
            {subject.links.map((link) => (
              <PlaceLink key={link.room} link={link} />
            ))}
          </p>
        ) : null}

        {subject.tracked ? (
          <TrafficTable subject={subject} />
        ) : (
          <p class="muted">Not tracked: it has had no traffic yet, or none for a while.</p>
        )}
        <dl class="facts">
          {factsOf(subject, store.zone.value).map(({ name, value, stale }) => (
            <div key={name} class={stale ? "stale" : undefined}>
              <dt>{name}</dt>
              <dd>
                {stale && <span class="stale-mark">stale</span>}
                <bdi>{withRateUnit(value)}</bdi>
              </dd>
            </div>
          ))}
        </dl>
        {subject.estimated && <p class="estimate-note muted">{estimateNote}</p>}
        <Position />
      </div>
    </section>
  );
}

function TrafficTable({ subject }: { subject: Subject }) {
  const cell = (value: number, text = exact(value)) => (
    <td>{about(subject.estimated && value > 0) + text}</td>
  );
  const row = (traffic: Traffic, name: string) => (
    <tr key={name}>
      <th scope="row">{capitalised(name)}</th>
      {cell(inRateUnit(traffic.bit_rate))}
      {cell(traffic.packet_rate, traffic.packet_rate < 100 ? traffic.packet_rate.toFixed(1) : undefined)}
      {cell(traffic.bytes)}
      {cell(traffic.packets)}
    </tr>
  );
  return (
    <table class="traffic">
      <thead>
        <tr>
          <td />
          <th scope="col">{rateUnit.value}</th>
          <th scope="col">packets/s</th>
          <th scope="col">bytes</th>
          <th scope="col">packets</th>
        </tr>
      </thead>
      <tbody>{subject.parts?.map((part) => row(part, part.name))}</tbody>
      <tfoot>{row(subject.total, "total")}</tfoot>
    </table>
  );
}

function factsOf(subject: Subject, zone: Zone): Fact[] {
  const facts = [...(subject.facts ?? [])];
  if (!subject.tracked) return facts;
  const member = memberOf[subject.kind];
  if (member && member !== "flow") {
    facts.push({ name: capitalised(`${member}s`), value: exact(subject.members) });
  }
  if (member) facts.push({ name: "Flows", value: exact(subject.connections) });
  for (const [name, time] of Object.entries({
    "First seen": subject.first_seen,
    "Last seen": subject.last_seen,
  })) {
    if (time) facts.push({ name, value: zone.format(secondOf(time)) });
  }
  return facts;
}
