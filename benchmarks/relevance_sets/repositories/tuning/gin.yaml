# Model-labelled, and used in tuning. For a base ingested from README.md, CONTRIBUTING.md, docs/doc.md and the last 100
# commits of gin-gonic/gin at dcaa4296.
tasks:
  Swap in a faster JSON library: ['/change\s+it\s+by\s+building\s+from\s+other\s+tags|-tags=(jsoniter|go_json|sonic)|custom\s+json\s+serialization\s+and\s+deserialization|assign\s+values\s+to\s+.?json\.API/']
  Make my compiled server smaller: ['/nomsgpack|reduce\s+the\s+binary\s+size/']
  Get the id out of a URL like /users/42: ['/c\.Param\("name"\)|ShouldBindUri\(&person/']
  Is it safe to save an upload under the name the client sent?: ['/Filename.{1,5}SHOULD\s+NOT|must\s+not\s+be\s+used\s+blindly/']
  Use the request context in background work started by a handler: ['/have\s+to\s+use\s+a\s+read-only\s+copy|cCp\s+:=\s+c\.Copy/']
  Keep health checks out of the access log: ['/SkipPaths|by\s+setting\s+Skip\s+func/']
  API keys in URLs are ending up in our logs: ['/SkipQueryString|allow\s+skipping\s+query\s+string\s+output|sensitive\s+information\s+in\s+the\s+query\s+string/']
  I get a warning that headers were already written when I return 422 for bad input: ['/Headers\s+were\s+already\s+written|consider\s+using\s+the\s+.?ShouldBind|the\s+request\s+is\s+aborted\s+with|developer.s\s+responsibility\s+to\s+handle\s+the\s+request/']
  Reject a request when a field is missing: ['/specify\s+that\s+specific\s+fields\s+are\s+required|decorated\s+with\s+.?binding:"required"/']
  Write my own rule for checking a field: ['/register\s+custom\s+validators|RegisterValidation\(|Struct\s+level\s+validations.{0,100}can\s+also\s+be\s+registered/']
  Fall back to page size 10 when the client leaves it out: ['/bind\s+a\s+default\s+value\s+to\s+a\s+field|form:"age,default=10"|c\.DefaultQuery\(/']
  Parsing the request body a second time gives EOF: ['/cannot\s+be\s+called\s+multiple\s+times|can\s+use\s+.?c\.ShouldBindBodyWith|stores\s+body\s+into\s+the\s+context|it\s+cannot\s+be\s+reused|reuses\s+body\s+stored/']
  Angle brackets in my responses turn into unicode escapes: ['/use\s+PureJSON\s+instead|replaces\s+special\s+HTML\s+characters|c\.PureJSON\(/']
  Ship the HTML views inside the executable: ['/single\s+binary\s+containing\s+templates|go:embed/']
  The double curly braces clash with Vue in my pages: ['/use\s+custom\s+delims|\.Delims\(/']
  Let running requests finish when the process is told to stop: ['/built-in\s+.?Shutdown\(\)|srv\.Shutdown\(ctx|perform\s+a\s+graceful\s+shutdown|fvbock/endless|enabling\s+graceful\s+shutdown|shuts\s+down\s+gracefully|Graceful\s+restart\s+&\s+zero/']
  Get the real address of a visitor behind Cloudflare: ['/can\s+set\s+the\s+.?Engine\.TrustedPlatform|PlatformCloudflare|Use\s+function\s+.?SetTrustedProxies|headers\s+to\s+hold\s+the\s+real\s+client\s+IP/']
  Get HTTPS certificates automatically: ['/1-line\s+LetsEncrypt|autotls\.Run|custom\s+autocert\s+manager/']
  Unit test a handler without opening a port: ['/httptest.?\s+package\s+is\s+preferable|httptest\.NewRecorder/']
  What is the oldest Go that I can build with?: ['/Gin\s+requires\s+.{0,40}version\s+.?1\.25|Go\s+version\s+(support\s+to|for\s+Gin\s+(to|from\s+1\.24\s+to))\s+1\.25|require\s+Go\s+version\s+1\.25|only\s+support\s+1\.25/']
  I added a feature, where should I describe it?: ['/introduces\s+a\s+new\s+feature,\s+document\s+it/']
  Do I need to tidy my git history before sending a patch?: ['/no\s+more\s+than\s+two\s+commits/']
  Saving an upload into /tmp fails with operation not permitted: ['/skip\s+chmod\s+on\s+pre-existing|unconditionally\s+called\s+os\.Chmod|caused\s+.operation\s+not\s+permitted|only\s+calls\s+os\.Chmod\s+when/']
  Is there a helper to send a PDF as the response?: ['/add\s+PDF\s+renderer/']
  Tell whether the request came over http or https behind nginx: ['/add\s+Scheme\(\)\s+with\s+proper|Scheme\s+method\s+to\s+determine/']
near:
  - Animate a sprite in a Unity 2D game
  - Merge two pandas dataframes on a date column
  - Flash firmware to an STM32 board
  - Write an Excel macro that colours overdue rows
  - Reduce battery drain in an Android location tracker
far:
  - Repot an orchid that has outgrown its pot
  - Negotiate a lower rent with my landlord
  - Sharpen a chisel on a whetstone
  - Pack for a week of hiking in Scotland
  - Knit a scarf with a cable pattern
