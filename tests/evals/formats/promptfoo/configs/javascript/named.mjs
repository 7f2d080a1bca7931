export function fails() {
  throw new Error("no");
}
