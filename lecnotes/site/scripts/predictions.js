// A prediction that the reader commits to. predictions.py wrote the options and their feedback.
import { add, addButton } from "../../figures/player/dom.js";
import { tr } from "../../figures/player/wording.js";
import { changeEntry, follow, PAGE, readEntry, trouble } from "./store.js";
import { addVerdict, showVerdict } from "./verdict.js";

/** @param {HTMLElement} prompt */
function offerChoice(prompt) {
  const options = [...prompt.querySelectorAll("input")], id = `${PAGE}#${options[0].name}`;
  const right = options.find((option) => "right" in option.dataset);
  const list = options[0].closest("ul, ol"), question = prompt.querySelector("p");
  if (!right || !list || !question) return;
  question.id ||= options[0].name;
  list.role = "radiogroup";
  list.setAttribute("aria-labelledby", question.id);
  for (const item of list.children) item.role = "none";

  const buttons = add(prompt, "div", { className: "ln-buttons" }), verdict = addVerdict(prompt);
  const notice = add(prompt, "div", { className: "ln-notice", role: "status" });
  verdict.tabIndex = -1;
  addButton(buttons, tr("Commit to this answer"), () => {
    const choice = options.find((option) => option.checked)?.value;
    if (choice === undefined) return showVerdict(verdict, { verdict: "unchecked", headline: tr("Choose one first.") });
    changeEntry(id, { choice });
    show();
    notice.textContent = trouble(id);
    verdict.focus({ preventScroll: true });
  }, "ln-main");

  function show() {
    const { choice } = readEntry(id), chosen = options.find((option) => option.value === choice);
    if (!chosen || !right || buttons.hidden) return;
    buttons.hidden = chosen.checked = true;
    for (const option of options) option.disabled = true;
    const { feedback } = chosen.dataset;
    if (chosen === right) return showVerdict(verdict, { verdict: "passed", headline: tr("Right. %1", feedback) });
    showVerdict(verdict, { verdict: "failed", headline: tr("Not quite. %1", feedback) });
    const words = /** @type {Element} */ (right.nextElementSibling);
    const answer = add(verdict, "div");
    add(answer, "b", { textContent: tr("The answer: ") });
    answer.append(words.cloneNode(true)); // a clone keeps its maths
    add(verdict, "div", { textContent: right.dataset.feedback });
  }
  follow(show);
}

export function offerChoices() {
  /** @type {NodeListOf<HTMLElement>} */
  const prompts = document.querySelectorAll(".ln-predict");
  prompts.forEach(offerChoice);
}
