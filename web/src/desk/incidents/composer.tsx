import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Problem, submitting, useAttempt } from "../../panels/attempt";
import { usePage } from "../../panels/context";

export const composerId = "incident-composer";

interface Props {
  /** The incident's. */
  id: string;
  label: string;
  placeholder: string;
  button: string;
  /** It takes several lines. */
  long?: boolean;
  optional?: boolean;
  maxLength: number;
  /** Further fields. */
  children?: ComponentChildren;
  onSend(text: string, field: (name: string) => string): Promise<unknown>;
}

/** Adds an entry to an incident. The text stays until the server has it. */
export function Composer({ id, label, button, long, optional, children, onSend, ...limits }: Props) {
  const { store, desk } = usePage();
  const attempt = useAttempt();
  const key = `${id} ${label}`;
  const [text, setText] = useState(desk.unsent.get(key) ?? "");
  if (!store.mayOperate.value)
    return <footer class="muted">You are a viewer. Changing an incident takes an operator.</footer>;

  const type = (text: string) => {
    if (text) desk.unsent.set(key, text);
    else desk.unsent.delete(key);
    setText(text);
  };
  const send = submitting(
    (field) =>
      attempt.busy ||
      attempt.run(async () => {
        await onSend(text.trim(), field);
        // What was typed while it was under way is the start of the next.
        const now = desk.unsent.get(key) ?? "";
        if (now.startsWith(text)) type(now.slice(text.length));
      }),
  );
  const input = {
    ...limits,
    id: composerId,
    class: "grow",
    "aria-label": label,
    value: text,
    required: !optional,
    onInput: ({ currentTarget }: Event) => type((currentTarget as HTMLInputElement).value),
  };
  const sendByKey = (event: KeyboardEvent) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    (event.currentTarget as HTMLTextAreaElement).form?.requestSubmit();
  };
  return (
    <footer>
      <Problem text={attempt.problem} />
      <form class="row" onSubmit={send}>
        {long ? (
          <textarea {...input} rows={2} onKeyDown={sendByKey} />
        ) : (
          <input {...input} autocomplete="off" />
        )}
        {children}
        <button type="submit" class="primary" aria-busy={attempt.busy}>
          {button}
        </button>
      </form>
    </footer>
  );
}
