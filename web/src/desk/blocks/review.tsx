import { duration } from "../../format/time";
import { Problem, useAttempt } from "../../panels/attempt";
import { usePage } from "../../panels/context";
import { InquiryState } from "../../panels/questions/inquiry";
import type { Block } from "../api";
import { Back, Face, passFocus } from "../parts";
import { BlockCard } from "./card";
import { Circumstances, mayBlock, Rule, usePreview, WouldCut } from "./terms";
import { missing } from "./words";

/** A block with its rule and its traffic. This is the only place where one can agree to it. */
export function BlockReview({ block }: { block: Block }) {
  const page = usePage();
  const { desk } = page;
  const attempt = useAttempt();
  const inquiry = usePreview(mayBlock(page) ? block.target : "", `${block.duration}s`);
  const rule = block.rule ?? inquiry.answer?.rule;
  const agree = (event: MouseEvent) => {
    passFocus(event);
    void attempt.run(async () => {
      await desk.send(`blocks/${block.id}/agree`, "POST");
      desk.blockStep.value = null;
    });
  };
  return (
    <Face>
      <Back to="All blocks" onClick={() => desk.showBlocks()} />
      <Circumstances />
      <div class="answers">
        <ol class="cards">
          <BlockCard block={block} reviewed />
        </ol>
        {rule && <Rule rule={rule} backend={block.backend} />}
        <InquiryState inquiry={inquiry} />
        {inquiry.answer && <WouldCut {...inquiry.answer} />}
      </div>
      {desk.waiting.value.some(({ id }) => id === block.id) && (
        <footer>
          <Problem text={attempt.problem} />
          <div class="row">
            <p class="grow muted">
              {missing(block) === 1
                ? `If you agree, it takes effect at once, for ${duration(block.duration)}.`
                : `After you, ${missing(block) - 1} more must agree.`}
            </p>
            <button
              type="button"
              class="primary"
              disabled={attempt.busy || inquiry.progress !== undefined}
              onClick={agree}
            >
              Agree
            </button>
          </div>
        </footer>
      )}
    </Face>
  );
}
