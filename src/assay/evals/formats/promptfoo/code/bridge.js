// Calls a user's function and describes the outcome in JSON, on QuickJS or on Node.js.
async function settle(load, name, given) {
  let found;
  try {
    const exported = await load();
    const usual = exported?.default ?? exported;
    found = name ? (exported[name] ?? usual?.[name]) : (usual?.default ?? usual);
    if (found === undefined) throw new Error(`it exports no ${name}`);
  } catch (error) {
    return JSON.stringify({ unusable: String(error) });
  }
  try {
    const values = JSON.parse(given.values);
    let value = found;
    if (given.style === "provider") {
      const [prompt, options, context] = values;
      const isClass = typeof found === "function" && found.prototype?.callApi;
      const provider = isClass ? new found(options) : found;
      value = await (provider.callApi ? provider.callApi(prompt, context) : found(prompt, context));
    } else if (typeof found === "function" || given.style !== "tests") {
      const provider = given.style === "assertion" && values[1].provider;
      if (provider) provider.id = ((id) => () => id)(provider.id);
      value = await found(...values);
    }
    return JSON.stringify({ value });
  } catch (error) {
    const isLimit = error?.name === "InternalError" || error === null;
    return JSON.stringify(isLimit ? { unusable: "it ran out of memory" } : { error: String(error) });
  }
}

// These reach no file and no network.
const STANDARD = ["Buffer", "URL", "URLSearchParams", "TextEncoder", "TextDecoder"];

// QuickJS lacks these. Code could catch that error, so their use is noted where it cannot.
const lacking = [];
function imitateNode(env, hasStandard) {
  const lack = (name) => () => {
    lacking.push(name);
    throw new ReferenceError(`${name} is not defined`);
  };
  const names = `fetch crypto setTimeout setInterval setImmediate AbortController WebAssembly
    __dirname __filename`.split(/\s+/);
  if (!hasStandard) {
    names.push(...STANDARD, "Intl");
    Number.prototype.toLocaleString = String.prototype.localeCompare = lack("Intl");
    for (const part of ["", "Date", "Time"]) Date.prototype[`toLocale${part}String`] = lack("Intl");
  }
  for (const name of names) {
    Object.defineProperty(globalThis, name, { get: lack(name), configurable: true });
  }
  const variables = new Proxy({}, { get: (_, name) => env[name] });
  const member = (_, name) => (name === "env" ? variables : lack(`process.${String(name)}`)());
  globalThis.process = new Proxy({}, { get: member });
  globalThis.global = globalThis;
  globalThis.console = new Proxy({}, { get: () => () => {} });
  globalThis.structuredClone = (value) => JSON.parse(JSON.stringify(value));
}
