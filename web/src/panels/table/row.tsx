import { TriangleAlert } from "lucide-preact";
import { cssColour, levelColour } from "../../format/colours";
import { isAddress } from "../../format/filters";
import { signsOf } from "../../format/marks";
import { about } from "../../format/units";
import { estimateNote } from "../../format/words";
import { Kind } from "../../protocol/entity";
import { usePage } from "../context";
import { cellText, columnsOf } from "./columns";

export const rowHeight = 38;
export const rowId = (slot: number) => `row-${slot}`;

export function Row({ slot, index }: { slot: number; index: number }) {
  const { store, actions } = usePage();
  const object = store.picked.value.get(slot);
  const place = { top: `${index * rowHeight}px`, height: `${rowHeight}px` };
  if (!object) {
    return (
      <tr aria-rowindex={index + 2} style={place}>
        <td class="name muted">Left the room</td>
      </tr>
    );
  }

  const { entity, share, local, alert, estimated, stale } = object;
  const label = store.labels.value.get(entity.label);
  return (
    <tr
      id={rowId(slot)}
      aria-rowindex={index + 2}
      aria-selected={store.selected.value === object}
      class={[store.hoveredSlot.value === slot && "hovered", alert && "alert", stale && "stale"]
        .filter(Boolean)
        .join(" ")}
      style={{ ...place, "--colour": cssColour(levelColour(entity.colour)), "--share": share.toFixed(2) }}
      onPointerEnter={() => {
        store.hoveredSlot.value = slot;
      }}
      onClick={() => actions.select(object)}
      onDblClick={() => actions.open(object)}
    >
      <td class="name" title={label && `${label.title}\n${label.detail}`}>
        {alert ? (
          <TriangleAlert class="alert-mark" role="img" aria-label="Alert" />
        ) : (
          <span class={local || entity.kind === Kind.others ? "swatch" : "swatch hollow"} />
        )}
        {label ? (
          <span class={isAddress(label.title) ? "title address" : "title"}>
            <bdi>{label.title}</bdi>
          </span>
        ) : (
          <span class="placeholder" role="img" aria-label="Loading" />
        )}
        {(label?.detail || stale || entity.marks > 0) && (
          <span class="detail">
            {signsOf(entity.marks).map(({ name, text, warns }) => (
              <span key={name} class={warns ? "block-mark warning" : "block-mark"}>
                {text}
              </span>
            ))}
            {stale && <span class="stale-mark">stale metric</span>}
            {label?.detail}
          </span>
        )}
      </td>
      {columnsOf(store.room.value).map(({ figure, optional }) => (
        <td
          key={figure}
          title={estimated ? estimateNote : undefined}
          class={`${figure}${optional ? " optional" : ""}${object[figure] === 0 ? " zero" : ""}`}
        >
          {estimated && object[figure] > 0 && <span class="about">{about(true)}</span>}
          {cellText(figure, object[figure])}
        </td>
      ))}
    </tr>
  );
}
