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

// QuickJS lacks these. Code could catch that error, so their use is noted where it cannot.
const lacking = [];
function imitateNode(env) {
  const lack = (name) => () => {
    lacking.push(name);
    throw new ReferenceError(`${name} is not defined`);
  };
  const names = `Buffer URL URLSearchParams Intl TextEncoder TextDecoder fetch crypto setTimeout
    setInterval setImmediate AbortController WebAssembly __dirname __filename`;
  for (const name of names.split(/\s+/)) {
    Object.defineProperty(globalThis, name, { get: lack(name), configurable: true });
  }
  for (const kind of [Number, Date]) kind.prototype.toLocaleString = lack("toLocaleString");
  Date.prototype.toLocaleDateString = Date.prototype.toLocaleTimeString = lack("Intl");
  const variables = new Proxy({}, { get: (_, name) => env[name] });
  const member = (_, name) => (name === "env" ? variables : lack(`process.${String(name)}`)());
  globalThis.process = new Proxy({}, { get: member });
  globalThis.global = globalThis;
  globalThis.console = new Proxy({}, { get: () => () => {} });
  globalThis.structuredClone = (value) => JSON.parse(JSON.stringify(value));
}

// A line of JSON in, and one out. What the user's code prints goes to standard error.
function serve(file) {
  const write = process.stdout.write.bind(process.stdout);
  process.stdout.write = process.stderr.write.bind(process.stderr);
  const load = () => import(require("node:url").pathToFileURL(file));
  require("node:readline")
    .createInterface({ input: process.stdin })
    .on("close", () => process.exit())
    .on("line", async (line) => {
      const given = JSON.parse(line);
      write((await settle(load, given.name, given)) + "\n");
    });
}
