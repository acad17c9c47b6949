import { ScanSearch } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { duration } from "../../format/time";
import { type Range, resolveTime } from "../../net/recording";
import { Problem, useAttempt } from "../attempt";
import { keyOf } from "../commands/registry";
import { type Page, usePage } from "../context";
import { IconButton } from "../icon-button";

const ends = { from: "From", to: "To" } as const;

/** Keeps two fields and the store's range equal. Without a range, it takes so many seconds up to the clock. */
export function useRangeForm(usualLength: number) {
  const page = usePage();
  const { store } = page;
  const attempt = useAttempt();
  const ref = useRef<HTMLFormElement>(null);
  const [range, zone] = [store.range.value, store.zone.value];
  const field = (end: keyof Range) => ref.current?.elements.namedItem(end) as HTMLInputElement;

  useLayoutEffect(() => {
    store.range.value ??= usualRange(page, usualLength);
  }, [page, store, usualLength]);
  useLayoutEffect(() => {
    if (!range) return;
    for (const end of ["from", "to"] as const) {
      field(end).value = zone.format(range[end]);
      if (field(end) === document.activeElement) field(end).select();
    }
  }, [range, zone]);

  return {
    ref,
    attempt,
    /** Takes over what was typed, then works on the range. */
    withRange: (work?: (range: Range) => unknown) =>
      attempt.run(async () => {
        store.range.value = await typedRange(page, field("from").value, field("to").value);
        await work?.(store.range.value);
      }),
  };
}

interface Props {
  form: ReturnType<typeof useRangeForm>;
  /** Follows the range's length. */
  note?: ComponentChildren;
  /** Further buttons. */
  children?: ComponentChildren;
}

export function RangeFields({ form: { ref, attempt, withRange }, note, children }: Props) {
  const { store, timeline } = usePage();
  const range = store.range.value;
  // A range that was dragged or marked is there already, and the page's keys must stay in use.
  const typing = useRef(range === null && store.drawer.value === "range").current;
  const reveal = (chosen: Range) => timeline.revealRange(chosen);
  return (
    <form class="fields" ref={ref}>
      <div class="row">
        {(["from", "to"] as const).map((end) => (
          <label key={end} class="grow">
            {ends[end]}
            <input
              name={end}
              data-first={(typing && end === "from") || undefined}
              autocomplete="off"
              spellcheck={false}
              maxLength={100}
              onKeyDown={({ key }) => key === "Enter" && withRange(reveal)}
            />
          </label>
        ))}
      </div>
      <div class="row">
        <p class="grow muted">
          <b class="length">{duration(range ? range.to - range.from : 0)}</b> ·{" "}
          {note ?? (
            <>
              Drag on the timeline, type, or press <kbd>{keyOf("rangeFrom")}</kbd>{" "}
              <kbd>{keyOf("rangeTo")}</kbd>
            </>
          )}
        </p>
        <IconButton
          icon={ScanSearch}
          label="Zoom to it"
          onClick={() => withRange((chosen) => timeline.show(chosen))}
        />
        {children}
      </div>
      <Problem text={attempt.problem} />
    </form>
  );
}

function usualRange({ store }: Page, length: number): Range | null {
  const extent = store.extent.value;
  if (!extent) return null;
  const from = Math.max(extent.from, store.second.value + 1 - length);
  return { from, to: Math.min(extent.to, from + length) };
}

/** The recorded part of the range between two typed times. Throws if there is none. */
async function typedRange({ store }: Page, fromText: string, toText: string): Promise<Range> {
  const zone = store.zone.value;
  // An end that was not edited is kept, since the text of an hour that a zone repeats is ambiguous.
  const read = (text: string, known?: number) =>
    known !== undefined && text === zone.format(known) ? known : resolveTime(text, zone);
  const [from, to] = await Promise.all([
    read(fromText, store.range.value?.from),
    read(toText, store.range.value?.to),
  ]);
  if (from >= to) throw new Error("The range must end after it starts.");
  const extent = store.extent.value;
  if (!extent || to <= extent.from || from >= extent.to)
    throw new Error("The range lies outside the recording.");
  return { from: Math.max(from, extent.from), to: Math.min(to, extent.to) };
}
