import { usePage } from "./context";

/** Lets an operator reset the selected object's position. */
export function Position() {
  const { store, actions } = usePage();
  const object = store.selected.value;
  if (!object || !store.mayOperate.value || !store.selection.value.subject?.moved) return null;
  return (
    <button type="button" onClick={() => actions.place(object)}>
      Reset position
    </button>
  );
}
