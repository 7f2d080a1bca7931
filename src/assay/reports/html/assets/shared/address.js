// What the page shows is kept in its address, so that a link or a reload brings it back.

const fromAddress = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
const followers = [];

export let address = fromAddress();

export function linkTo(state) {
  const target = new URL(location.href);
  target.hash = new URLSearchParams(Object.entries(state).filter(([, value]) => value));
  return target.href;
}

// Records a change that is already on the page.
export function record(state, method = "replaceState") {
  address = state;
  try {
    history[method](null, "", linkTo(state));
  } catch {
    // A sandboxed frame, as some CI systems use, may not change its address.
  }
}

// Shows another state. With "pushState", the browser's Back returns from it.
export function go(state, method) {
  record(state, method);
  for (const follower of followers) follower();
}

export function follow(follower) {
  followers.push(follower);
  follower();
}

addEventListener("hashchange", () => go(fromAddress()));
