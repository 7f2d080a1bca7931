// How a field stands: proven by the text, settled by a person, in doubt, or absent.

import { badge, quiet } from "../shared/parts.js";

const STATE_BADGES = {
  proven: () => badge("pass", "proven"),
  settled: () => badge("person", "by a person"),
  doubt: () => badge("error", "to review"),
  absent: () => quiet("not in the document"),
};

export const stateBadge = ({ state }) => STATE_BADGES[state]();
