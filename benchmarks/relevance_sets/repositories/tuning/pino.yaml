# Model-labelled, and used in tuning. For a base ingested from CONTRIBUTING.md, README.md, docs/asynchronous.md, docs/browser.md, docs/bundling.md, docs/child-loggers.md, docs/diagnostics.md, docs/ecosystem.md, docs/help.md, docs/lts.md, docs/pretty.md, docs/redaction.md, docs/web.md and the last 100
# commits of pinojs/pino at b394c2c1.
tasks:
  "Make the JSON output readable while I develop": ['/format\s+logs\s+during\s+development|can\s+be\s+prettified\s+by|target.{0,25}pino-pretty|make\s+log\s+lines\s+human-readable|logs\s+human\s+friendly|Install\s+a\s+prettifier\s+module/']
  "Keep passwords and tokens out of the logs": ['/redact\s+sensitive\s+information|redact:\s+\[''(key|password)|redact\.remove.?\s+option/']
  "Drop a secret field altogether rather than masking it": ['/redact\.remove.?\s+option|remove:\s+true/']
  "How do I mask a header with a dash in its name, like x-api-key?": ['/paths\s+that\s+contain\s+hyphens|notation\s+for\s+hyphenated\s+keys|\["b-c"\]|\["a-b"\]/']
  "Tag every line from one file with the component's name": ['/simply\s+use\s+a\s+child\s+logger|child\(\{module|bindings\s+are\s+top-level\s+fields\s+on\s+every|added\s+to\s+every\s+log\s+within/']
  "The log file grows for ever and fills the disk": ['/separate\s+tool\s+for\s+log\s+rotation|We\s+recommend\s+.?logrotate|rotate\s+our\s+log\s+files\s+with|automatically\s+rotating\s+files/']
  "Show info or error instead of 30 and 50": ['/function\s+to\s+print\s+the\s+string\s+name|pino-text-level-transport|only\s+change\s+desired\s+is\s+the\s+name|level:\s+\(label\)\s+=>/']
  "Send errors to stderr and everything else to stdout": ['/use\s+.?stderr.?\s+for\s+.?error|multiple\s+destinations\s+can\s+be\s+targeted|stream:\s+process\.stderr/']
  "The last lines go missing in our Lambda function": ['/delayed\s+or\s+lost\s+log\s+messages|For\s+Lambda\s+deployments|no\s+longer\s+true\s+that\s+pino\s+automatically/']
  "Calling flush does nothing when the prettifier is on": ['/flush\(\).?\s+method\s+does\s+not\s+work|flush\s+operation\s+never\s+propagates|logs\s+remain\s+queued|formatted\s+logs\s+may\s+not\s+appear|flush\s+limitation\s+warning/']
  "After a webpack build it cannot find worker.js": ['/pino-webpack-plugin|not\s+possible\s+to\s+bundle\s+Pino|files\s+are\s+also\s+bundled\s+separately|__bundlerPathsOverrides.?\s+in\s+the|worker\.js.?\s+from\s+the\s+.?thread-stream/']
  "Log each incoming request in my Express app": ['/express-pino-logger|require\(''express''\)|log\s+requests\s+within\s+.?express/']
  "Ship front-end logs to our server": ['/remotely\s+record\s+log\s+messages|transmit.?\s+object\s+must\s+have\s+a\s+.?send|transmit:\s+\{/']
  "Accented characters are garbled in the Windows console": ['/chcp|Unicode\s+output\s+is\s+not\s+handled/']
  "Everything shows up with the same severity on GCP": ['/uses\s+.?severity.?\s+levels|may\s+show\s+as\s+INFO|retain\s+log\s+levels\s+in\s+Google|pino-logging-gcp-config|Converts\s+Pino\s+log\s+levels\s+to\s+Google/']
  "Why does the same property appear twice in a line?": ['/Duplicate\s+keys\s+are\s+possible\s+when|why\s+duplicate\s+keys\s+between|conflicts\s+can\s+arise\s+between\s+child|building\s+strings\s+instead/']
  "Buffer writes so that logging does not block the app": ['/works\s+by\s+buffering\s+log\s+messages|sync:\s+false|Asynchronous\s+logging\s+enables\s+the\s+minimum/']
  "We are stuck on Node 14, which release can we use?": ['/on\s+Node\.js\s+14,\s+install|8\.x.{0,60}14,\s+16|last\s+Pino\s+major\s+line\s+that\s+supported/']
  "May my coding agent open a pull request by itself?": ['/Pure-AI\s+contributions|be\s+opened\s+by\s+a\s+human|opened\s+by\s+bots\s+not|No\s+bots\s+allowed/']
  "Assert in a unit test that something was logged": ['/pino-test/']
  "Pipe the output to another program from a systemd unit": ['/is\s+to\s+use\s+a\s+subshell|ExecStart=/']
  "Does hiding sensitive fields also work client-side?": ['/browser\):\s+add\s+redaction|redaction\s+functionality\s+to\s+browser|works\s+identically\s+in\s+browser|fully\s+browser-compatible/']
  "Can I write a transport in TypeScript without compiling it first?": ['/native\s+(TypeScript\s+)?type\s+stripping\s+support|type\s+stripping\s+feature\s+with|transports\s+work\s+with\s+native\s+type|\.mts\s+extension\s+is\s+required/']
  "Logging parsed JSON with a key called __proto__ crashes, why?": ['/named\s+after\s+an\s+Object\.prototype\s+member|serializers\[''.{0,2}proto|stringifier\s+maps\s+without\s+Object|both\s+maps\s+with\s+a\s+null\s+prototype/']
  "What do we use to test the TypeScript typings?": ['/TSTyche\s+for\s+type\s+testing/']
near:
  - Resolve a Terraform state lock conflict
  - Make a sticky table header in CSS
  - Bake lightmaps for a Unity scene
  - Write a recursive SQL query for an org chart
  - Flash a bootloader onto an STM32 board
far:
  - Season and stack firewood logs for winter
  - Choose a wine to go with roast duck
  - Hem a pair of trousers by hand
  - Get a toddler to sleep through the night
  - Change a flat bicycle tyre
