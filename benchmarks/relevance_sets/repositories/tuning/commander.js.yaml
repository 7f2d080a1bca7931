# Model-labelled, and used in tuning. For a base ingested from Readme.md, CONTRIBUTING.md, SECURITY.md, docs/deprecated.md, docs/help-in-depth.md, docs/options-in-depth.md, docs/parsing-and-hooks.md, docs/release-policy.md, docs/terminology.md and the last 100
# commits of tj/commander.js at ba6d13dd.
tasks:
  Refuse to start unless the user gives --token: ['/requiredOption|makeOptionMandatory/']
  I declared --dry-run, under what key do I read it in my code?: ['/normalized\s+to\s+camelCase/']
  Let people give several file names after one flag: ['/make\s+an\s+option\s+variadic|specify\s+multiple\s+option-arguments|<numbers\.\.\.>|--preprocess\s+<file\.\.\.>/']
  Accept only json or yaml for --format: ['/new\s+Option\(.{0,60}\.choices\(|Option\s+.?\.choices\(\).?\s+method/']
  The port arrives as text and I need it as a number: ['/coerce\s+the\s+option-argument|custom\s+processing\s+of\s+option-arguments|--integer\s+<number>|argParser\(parseFloat\)/']
  Fall back on an environment variable when the flag is left out: ['/\.env\(.PORT|options-env\.js|\(env:\s+PORT\)/']
  Forbid using --quiet and --verbose together: ['/\.conflicts\(|options-conflicts\.js|cannot\s+be\s+used\s+with\s+option/']
  Colour is on normally, give users a switch to turn it off: ['/with\s+a\s+leading\s+.?no-|option\(.--no-sauce|makes\s+the\s+option\s+.?true.?\s+by\s+default/']
  Run serve when somebody types just the name of the tool: ['/isDefault:\s+true/']
  My handler returns a promise and the code after parsing does not wait for it: ['/async.?\s+action\s+handler|action\s+handlers\s+are\s+async|await\s+program\.parseAsync/']
  Load the config file ahead of whichever subcommand gets run: ['/add\s+callback\s+hooks|hook\(.preAction|before.after\s+action\s+handler|before\s+parsing\s+direct\s+subcommand/']
  Put a few sample invocations at the bottom of the --help screen: ['/addHelpText|add\s+extra\s+text\s+to\s+be\s+displayed|extra\s+information\s+after\s+built-in|global\s+footer/']
  Bad input kills my whole test run, I want an exception instead: ['/exitOverride|default\s+override\s+throws|calls\s+.?process\.exit\(\).?\s+when\s+it\s+detects|override\s+this\s+behaviour\s+and\s+optionally/']
  My tool wraps docker and should hand the remaining flags on untouched: ['/passThroughOptions|options\s+through\s+to\s+another\s+program|use\s+pass\s+through\s+options\s+in|unknown\s+option\s+treated\s+as\s+an\s+ordinary|remaining\s+arguments\s+will\s+be\s+used\s+without/']
  Flags vanish when I launch my tool from a package.json script: ['/will\s+not\s+reach\s+your\s+program|stop\s+the\s+npm\s+option\s+parsing|npm\s+run-script\s+<command>/']
  Get the compiler to know the types of my parsed flags: ['/extra-typings|adds\s+strong\s+typing|infer\s+extra\s+type\s+information/']
  Read a top-level flag from inside a subcommand: ['/optsWithGlobals/']
  Will the latest release work on Node 18?: ['/requires\s+at\s+least\s+v22|Drop\s+18\.x|Drop\s+EOL\s+node\s+20/']
  Where should my patch be aimed, master or somewhere else?: ['/against\s+the\s+develop\s+branch/']
  I found a hole that could be exploited, whom do I tell?: ['/To\s+report\s+a\s+security\s+vuln|Tidelift\s+security\s+contact|do\s+not\s+report\s+security/']
near:
  - Set up nightly backups of the Postgres cluster
  - Fix the flickering shadows in the 3D scene
  - Resize uploaded photos into thumbnails
  - Pair the watch app with a Bluetooth heart monitor
  - Scale the Kubernetes pods when traffic peaks
far:
  - Get a red wine stain out of a carpet
  - Restring and tune a cello
  - Choose boots for a week of hill walking
  - Shear the ewes before the hot weather
  - Lay oak flooring in the hallway
