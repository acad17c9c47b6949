import type { Sheet } from "../../format/sheet";
import { fetchRoom } from "../../net/questions";
import type { Store } from "../../state/store";
import { usePage } from "../context";
import { siteColumn } from "../questions/report-table";
import { ExportButtons } from "../sheets/export-buttons";
import { FilterBox } from "./filter-box";

const columns = [
  "ref",
  "title",
  "detail",
  "bit_rate",
  "in",
  "out",
  "packet_rate",
  "connections",
  "packets",
  "bytes",
];

export function TableTools() {
  const { store } = usePage();
  return (
    <div class="table-tools">
      <FilterBox />
      <ExportButtons of="room" sheet={() => sheetOf(store)} />
    </div>
  );
}

/** The table on the screen has rounded figures, so the file's come from the server. */
async function sheetOf(store: Store): Promise<Sheet> {
  const filter = store.filter.value.text;
  const { room, time, total, rows } = await fetchRoom(
    store.room.value?.ref ?? "lobby",
    filter,
    store.moment.value,
  );
  return { about: { room, time, filter }, columns: [...columns, ...siteColumn(rows)], rows, total };
}
