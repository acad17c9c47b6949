import { about, counted, exact } from "../../format/units";
import { shownIn } from "../../format/words";
import { usePage } from "../context";
import { cellText, columnsOf } from "./columns";
import type { Figure } from "./order";

/** The room's traffic, or what the filter picks of it. */
export function Total({ rowIndex }: { rowIndex: number }) {
  const { store } = usePage();
  const [room, summary, filter] = [store.room.value, store.summary.value, store.filter.value];
  if (!room || !summary) return null;
  const total = filter.text ? filter.total : summary.total;
  const figures: Partial<Record<Figure, number>> = {
    rate: total?.bit_rate ?? 0,
    packetRate: total?.packet_rate ?? 0,
    bytes: total?.bytes ?? 0,
    connections: filter.text ? undefined : summary.connections,
  };
  const members = counted(summary.members, shownIn[room.level]);
  return (
    <tfoot>
      <tr aria-rowindex={rowIndex}>
        <td class="name" title="Each packet counts once, also if it is in two rows">
          {filter.text ? "Picked" : "Total"}{" "}
          <span class="muted">{filter.text ? `${exact(filter.members)} of ${members}` : members}</span>
        </td>
        {columnsOf(room).map(({ figure, optional }) => {
          const value = figures[figure];
          return (
            <td key={figure} class={optional ? "optional" : undefined}>
              {value !== undefined && about(summary.estimated && value > 0) + cellText(figure, value)}
            </td>
          );
        })}
      </tr>
    </tfoot>
  );
}
