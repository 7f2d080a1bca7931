// Building elements. Text reaches the page only as text nodes.

export const byId = (id) => document.getElementById(id);

export function fill(node, attributes, ...children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value != null) node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child) node.append(child);
  return node;
}

export function refill(node, ...children) {
  node.replaceChildren();
  return fill(node, {}, children);
}

export const el = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const listen = (id, type, listener) => byId(id).addEventListener(type, listener);

// Whether a key is meant for the page, and not for the browser or a field that has the focus.
export const isShortcut = (event) =>
  !(event.ctrlKey || event.metaKey || event.altKey || event.isComposing) &&
  !event.target.matches("input, select, textarea");
