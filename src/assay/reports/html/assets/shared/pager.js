// Long lists are drawn a page at a time, which is what lets a large report open at once.

import { byId, refill } from "./dom.js";
import { number } from "./format.js";
import { button, quiet } from "./parts.js";

export const ROWS_ON_A_PAGE = 100;

// Draws the pager, whose buttons call `turnTo`, and returns the rows of this page.
export function paged(rows, page, turnTo) {
  const pages = Math.ceil(rows.length / ROWS_ON_A_PAGE);
  const turn = (label, to) =>
    button({ click: () => turnTo(to), disabled: to < 0 || to >= pages ? "" : null }, label);
  const place = quiet(`Page ${number(page + 1)} of ${number(pages)}`);
  refill(byId("pager"), turn("Previous", page - 1), place, turn("Next", page + 1));
  byId("pager").hidden = pages < 2;
  return rows.slice(page * ROWS_ON_A_PAGE, (page + 1) * ROWS_ON_A_PAGE);
}
