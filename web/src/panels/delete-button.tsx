import { Trash2 } from "lucide-preact";
import { useState } from "preact/hooks";

interface Props {
  /** Such as "the tag Lunch". */
  what: string;
  disabled?: boolean;
  onDelete(event: MouseEvent): unknown;
}

/** A bin that asks once, in its own place. */
export function DeleteButton({ what, disabled, onDelete }: Props) {
  const [asking, setAsking] = useState(false);
  return (
    <button
      type="button"
      class={asking ? "warning" : "icon"}
      aria-label={asking ? "Really delete" : `Delete ${what}`}
      disabled={disabled}
      onBlur={() => setAsking(false)}
      onClick={(event) => (asking ? onDelete(event) : setAsking(true))}
    >
      {asking ? "Delete?" : <Trash2 />}
    </button>
  );
}
