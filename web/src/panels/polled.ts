import { useEffect, useState } from "preact/hooks";
import { reasonOf } from "../format/words";

const refreshMs = 2000;

/** Asks again a while after each answer, for as long as the panel is open. A new `revision` asks at once. */
export function usePolled<Answer>(ask: () => Promise<Answer>, revision = 0) {
  const [state, setState] = useState<{ answer?: Answer; problem?: string }>({});
  useEffect(() => {
    let open = true;
    const load = async () => {
      if (!open) return;
      try {
        const answer = await ask();
        if (open) setState({ answer });
      } catch (error) {
        setState(({ answer }) => ({ answer, problem: reasonOf(error) }));
      }
      setTimeout(load, refreshMs);
    };
    void load();
    return () => {
      open = false;
    };
  }, [ask, revision]);
  return state;
}
