// A person's marks. The browser keeps them, one entry each, so two tabs do not undo each other.

import { byId } from "../shared/dom.js";

export function openMarks(scope) {
  const prefix = `assay ${scope} `;
  const known = new Map();
  const withStorage = (use) => {
    try {
      use(localStorage);
    } catch {
      byId("review-unkept").hidden = false;
    }
  };
  const load = (storage) => {
    known.clear();
    for (const name of Object.keys(storage).filter((each) => each.startsWith(prefix))) {
      known.set(name.slice(prefix.length), JSON.parse(storage.getItem(name)));
    }
  };
  withStorage(load);
  addEventListener("storage", () => withStorage(load));
  return {
    get: (key) => known.get(key) ?? {},
    update(key, changes) {
      known.set(key, { ...known.get(key), ...changes });
      withStorage((storage) => storage.setItem(prefix + key, JSON.stringify(known.get(key))));
    },
  };
}
