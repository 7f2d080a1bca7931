// Going through items by keyboard, marking each, and saving the marks as a file.
//
// What is reviewed is told by an object with:
//   title, fileStem            the button's words, and how the file's name begins
//   command(file)              the command that takes the saved file
//   marks                      from `openMarks`
//   isEmpty                    whether there is nothing to review
//   items()                    each with a `key`, in the order of review
//   subject(item)              what is to be read
//   question(item, mark, set)  what is asked of it
//   choices(item)              each with `key`, `label`, and the `value` it marks or an `act`
//   outcome(item, mark)        what is shown only once it is marked
//   progress(marked), advice(marked), line(item, mark)

import { address, follow, go, record } from "../shared/address.js";
import { byId, el, isShortcut, listen, refill } from "../shared/dom.js";
import { number } from "../shared/format.js";
import { button } from "../shared/parts.js";

const review = { of: null, items: null, at: 0, choices: [] };

const currentItem = () => review.items[review.at];
const markOf = (item) => review.of.marks.get(item.key);
const isMarked = (item) => markOf(item).value !== undefined;
const markedItems = () => review.items.filter(isMarked).map((item) => [item, markOf(item)]);

function keepMark(changes) {
  review.of.marks.update(currentItem().key, changes);
  byId("review-saved").hidden = true; // The saved file no longer has every mark.
}

function setMark(changes) {
  keepMark(changes);
  showMark();
  byId("review-subject").focus({ preventScroll: true });
}

const take = ({ act, value, more }) => (act ? act() : setMark({ value, ...more?.() }));

function showMark() {
  const [item, mark, marked] = [currentItem(), markOf(currentItem()), markedItems()];
  review.choices = review.of.choices(item);
  const buttons = review.choices.map((choice) => {
    const isChosen = isMarked(item) && choice.value === mark.value;
    const attributes = { class: choice.tone, "aria-pressed": isChosen, click: () => take(choice) };
    return button(attributes, el("kbd", {}, choice.key.toUpperCase()), " ", choice.label);
  });
  refill(byId("review-question"), review.of.question(item, mark, setMark));
  refill(byId("review-choices"), buttons);
  refill(byId("review-outcome"), isMarked(item) && review.of.outcome(item, mark));
  refill(byId("review-progress"), review.of.progress(marked));
  refill(byId("review-advice"), review.of.advice(marked));
  byId("review-save").disabled = !marked.length;
}

function showItem(index) {
  review.at = Math.max(0, Math.min(index, review.items.length - 1));
  record({ ...address, review: String(review.at + 1) });
  byId("review-place").textContent = `${number(review.at + 1)} of ${number(review.items.length)}`;
  byId("review-previous").disabled = review.at === 0;
  byId("review-next").disabled = review.at === review.items.length - 1;
  byId("review-note").value = markOf(currentItem()).note ?? "";
  scrollTo(0, 0);
  refill(byId("review-subject"), review.of.subject(currentItem())).focus({ preventScroll: true });
  showMark();
}

function saveMarks() {
  const lines = markedItems().map(([item, mark]) => `${review.of.line(item, mark)}\n`);
  if (!lines.length) return;
  const href = URL.createObjectURL(new Blob(lines, { type: "application/jsonl" }));
  // A browser renames a second file of the same name, and the command would then read the first.
  const time = new Date().toLocaleString("sv").replace(/[-:]/g, "").replace(" ", "-");
  const file = `${review.of.fileStem}-${time}.jsonl`;
  el("a", { href, download: file }).click();
  byId("review-command").textContent = review.of.command(file);
  byId("review-saved").hidden = false;
}

export const reviewItems = () => (review.items ??= review.of.items());

// By default, from the first item that has no mark.
export function enterReview(
  index = Math.max(
    0,
    reviewItems().findIndex((item) => !isMarked(item)),
  ),
) {
  go({ ...address, review: String(index + 1) }, "pushState");
}

const leaveReview = () => go({ ...address, review: "" }, "pushState");

const REVIEW_KEYS = {
  arrowright: () => showItem(review.at + 1),
  j: () => showItem(review.at + 1),
  enter: () => showItem(review.at + 1),
  arrowleft: () => showItem(review.at - 1),
  k: () => showItem(review.at - 1),
  n: () => byId("review-note").focus(),
  u: () => setMark({ value: undefined }),
  s: saveMarks,
  escape: leaveReview,
};

function onReviewKey(event) {
  const key = event.key.toLowerCase();
  if (byId("review").hidden) {
    if (key === "r" && isShortcut(event) && !byId("switch").hidden) enterReview();
  } else if (isShortcut(event)) {
    const choice = review.choices.find((each) => each.key === key);
    const isForItsTarget = key === "enter" && event.target.matches("button, summary, a");
    if (isForItsTarget || !(choice || Object.hasOwn(REVIEW_KEYS, key))) return;
    event.preventDefault();
    if (choice) take(choice);
    else REVIEW_KEYS[key]();
  } else if (!event.isComposing && (key === "escape" || (key === "enter" && !event.shiftKey))) {
    if (event.defaultPrevented) return;
    event.preventDefault();
    byId("review-subject").focus({ preventScroll: true });
  }
}

export function setUpReview(of) {
  review.of = of;
  byId("review-title").textContent = of.title;
  byId("switch").hidden = of.isEmpty;
  listen("switch", "click", () => (address.review ? leaveReview() : enterReview()));
  listen("review-previous", "click", REVIEW_KEYS.k);
  listen("review-next", "click", REVIEW_KEYS.j);
  listen("review-save", "click", saveMarks);
  listen("review-note", "input", ({ target }) => keepMark({ note: target.value }));
  addEventListener("keydown", onReviewKey);
  follow(() => {
    const isReviewing = Boolean(address.review) && !of.isEmpty;
    if (address.review && !isReviewing) record({ ...address, review: "" });
    // The run's verdict goes too, since in a small run it would give the judge's away.
    for (const id of ["summary", "report"]) byId(id).hidden = isReviewing;
    for (const id of ["review-title", "review"]) byId(id).hidden = !isReviewing;
    byId("switch").textContent = isReviewing ? "Back to the report" : of.title;
    if (isReviewing && reviewItems()) showItem((parseInt(address.review) || 1) - 1);
  });
}
