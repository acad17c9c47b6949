import { useMemo, useState } from "preact/hooks";
import { rfc3339, secondOf } from "../../format/time";
import type { ReportRow } from "../../net/questions";
import { submitting } from "../attempt";
import { Choice } from "../choice";
import { usePage } from "../context";
import type { SheetColumn } from "../sheets/sheet-table";
import { FilterNote, InquiryState, useInquiry } from "./inquiry";
import { ReportTable } from "./report-table";
import { whoTalked } from "./who-talked";

const periods = { hour: "Hour", day: "Day", week: "Week", all: "All" };
const lengths = { hour: 3600, day: 86_400, week: 7 * 86_400, all: Infinity };
const groupings = { peer: "Peers", flow: "Flows" };

/** Who talked to an address, over the last part of the recording. */
export function HistoryPanel() {
  const { store, actions, filtering } = usePage();
  const [period, setPeriod] = useState<keyof typeof periods>("week");
  const [by, setBy] = useState<keyof typeof groupings>("peer");
  const asked = store.askedAbout.value;
  const [{ subject }, only] = [asked, filtering.text.value];
  // It does not follow the clock, so that an answer stands until it is asked for again.
  const range = useMemo(() => {
    const extent = store.extent.peek();
    return extent && { from: Math.max(extent.from, extent.to - lengths[period]), to: extent.to };
  }, [store, asked, period]);
  const inquiry = useInquiry(
    [subject, range, by, only],
    range && subject ? (watch) => whoTalked({ subject, range, by, only }, watch) : null,
  );
  const report = inquiry.answer;
  const zone = store.zone.value;
  const at = (time = "") => zone.format(secondOf(time));
  const seen: SheetColumn<ReportRow> = {
    title: by === "flow" ? "Last" : "First and last",
    look: "when",
    cell: ({ first, last }) =>
      first && (
        <span class="lines" title={`${at(first)} to ${at(last)}`}>
          {by === "peer" && <span>{at(first).slice(0, -3)}</span>}
          <span>{at(last).slice(0, -3)}</span>
        </span>
      ),
  };

  return (
    <div class="question">
      <form class="row" onSubmit={submitting((field) => actions.askWhoTalked(field("subject")))}>
        <SubjectField asked={asked} />
        <button type="submit">Search</button>
      </form>
      <div class="row spread">
        <Choice label="Over the last" options={periods} value={period} onChange={setPeriod} />
        <Choice label="List" options={groupings} value={by} onChange={setBy} />
      </div>
      <FilterNote />
      <InquiryState inquiry={inquiry} />
      <div class="answers">
        {subject && !range && <p class="empty">Nothing is recorded yet.</p>}
        {!subject && <p class="empty">Type an address, a prefix or a name.</p>}
        {report &&
          range &&
          (report.rows.length > 0 ? (
            <ReportTable
              noun={by}
              title={`${groupings[by]} since ${zone.format(range.from).slice(0, -3)}`}
              report={report}
              about={{ from: rfc3339(range.from), to: rfc3339(range.to), filter: report.filter }}
              leadsTo="last"
              column={seen}
            />
          ) : (
            <p class="empty">
              No traffic of <bdi>{subject}</bdi>
              {only && " that the filter picks"} was recorded since {zone.format(range.from)}.
            </p>
          ))}
      </div>
    </div>
  );
}

/** Keeps what is being typed until another subject is asked about. */
function SubjectField({ asked }: { asked: { subject: string } }) {
  const [draft, setDraft] = useState({ asked, text: asked.subject });
  return (
    <input
      class="grow"
      name="subject"
      data-first
      aria-label="Address"
      placeholder="An address, a prefix or a name"
      autocomplete="off"
      spellcheck={false}
      maxLength={255}
      value={draft.asked === asked ? draft.text : asked.subject}
      onInput={({ currentTarget }) => setDraft({ asked, text: currentTarget.value })}
    />
  );
}
