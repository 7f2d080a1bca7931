// What Node.js runs beside bridge.js.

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
