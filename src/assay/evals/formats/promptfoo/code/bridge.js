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

// TypeScript names a file of its own without the suffix, or by the one that it would compile to.
function resolve(specifier, context, next) {
  try {
    return next(specifier, context);
  } catch (error) {
    const stem = specifier.replace(/\.js$/, "");
    for (const end of specifier.startsWith(".") ? [".ts", "/index.ts"] : []) {
      try {
        return next(stem + end, context);
      } catch {}
    }
    throw error;
  }
}

function inFile(file) {
  if (file.endsWith("ts")) require("node:module").registerHooks?.({ resolve });
  const load = () => import(require("node:url").pathToFileURL(file));
  return (given) => settle(load, given.name, given);
}

// What QuickJS could not run, in a context that has the standard globals and nothing else of Node's.
function inContext({ script, seconds }) {
  const globals = Object.fromEntries([...STANDARD, "atob", "btoa"].map((n) => [n, globalThis[n]]));
  const options = { timeout: seconds * 1000, microtaskMode: "afterEvaluate" };
  try {
    require("node:vm").runInNewContext(script, globals, options);
  } catch {}
  const [lacks] = globals.outcome?.lacking ?? [];
  return (!lacks && globals.outcome?.text) || JSON.stringify({ lacks });
}

// A line of JSON in, and one out. What the user's code prints goes to standard error.
function serve(answer) {
  const write = process.stdout.write.bind(process.stdout);
  process.stdout.write = process.stderr.write.bind(process.stderr);
  require("node:readline")
    .createInterface({ input: process.stdin })
    .on("close", () => process.exit())
    .on("line", async (line) => write((await answer(JSON.parse(line))) + "\n"));
}
