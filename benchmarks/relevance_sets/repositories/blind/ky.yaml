# Model-labelled, and blind. For a base ingested from readme.md and the last 100
# commits of sindresorhus/ky at 3419113b.
tasks:
  "Why is my failed POST never tried again when GETs are?": ['/methods.?:\s+.?get.?\s+.?put.?\s+.?head/']
  "Cap how long a call may take in all, counting every attempt": ['/Overall\s+timeout\s+in\s+milliseconds|whole\s+operation\s+must\s+complete\s+within|Add\s+.?totalTimeout.?\s+option/']
  "Read the message the server sent back with a 400": ['/data.?\s+property\s+(?:to\s+.?HTTPError.?\s+)?with\s+(?:the\s+)?pre-parsed|Use\s+.?error\.data.?\s+instead|pre-parsed\s+response\s+body\s+may\s+be\s+available|console\.log\(error\.data\)/']
  "I want a 404 to come back as a normal response instead of an exception": ['/checking\s+for\s+resource\s+availability|function\s+that\s+accepts\s+the\s+HTTP\s+status\s+code|treating\s+404\s+responses\s+differently|pass\s+a\s+function\s+to\s+.?throwHttpErrors|throwHttpErrors:\s+(?:false|status)|error\s+responses\s+are\s+considered\s+successful|throwHttpErrors.?\s+option\s+to\s+be\s+a\s+function/']
  "Attach a bearer token to all outgoing calls": ['/to\s+attach\s+headers\s+before\s+each\s+request|Bearer\s+\$\{getToken|token\s+initial-token/']
  "When the session expires, get a new access token and repeat the call": ['/retry\s+on\s+401,\s+then\s+use|fresh\s+token\s+on\s+a\s+401|await\s+refreshToken|example\.com/refresh-token/']
  "The /api part of my base address disappears from the final URL": ['/include\s+a\s+trailing\s+slash|leading\s+slash\s+on\s+the\s+input\s+means\s+origin-root|replacing.?\s+its\s+last\s+path\s+segment|leading\s+slash\s+wins/']
  "Stop an in-flight call when the user leaves the page": ['/request\s+cancellation\s+through|new\s+AbortController/']
  "Check the shape of the returned data with Zod": ['/validate\s+it\s+with\s+a\s+Standard\s+Schema|Response\s+validation\s+with|json\(userSchema\)|Standard\s+Schema\s+validation\s+for/']
  "Route traffic through our corporate proxy from a Node script": ['/NODE_USE_ENV_PROXY|--use-env-proxy|automatic\s+proxy\s+configuration|use\s+.?ProxyAgent.?\s+or|new\s+(?:EnvHttp)?ProxyAgent|automatically\s+read\s+proxy\s+settings|Proxy\s+URL\s+for\s+HTTP/']
  "Sending a huge stream eats all the RAM": ['/buffers\s+the\s+entire|uploading\s+large\s+streaming\s+bodies|to\s+skip\s+this\s+if\s+retries\s+aren|prevent\s+buffering\s+large\s+streaming/']
  "My upload progress bar callback never fires": ['/Requires\s+.?request\s+stream\s+support|handler\s+is\s+silently\s+ignored|ignore\s+.?onUploadProgress.?\s+when\s+request\s+streams|HTTP/2\s+requirement\s+for\s+.?onUploadProgress/']
  "Fake the server's replies in unit tests": ['/intercept\s+requests\s+at\s+the\s+network\s+level|pass\s+a\s+custom\s+.?fetch.?\s+to\s+your\s+Ky|used\s+to\s+mock\s+a\s+request|completely\s+avoid\s+making\s+an\s+HTTP\s+request/']
  "Keep thousands of clients from all trying again at the same instant": ['/adds\s+random\s+jitter|Jitter\s+adds\s+randomness|to\s+use\s+full\s+jitter|jitter\s+to\s+prevent\s+thundering|jitter:\s+true/']
  "The API replies 200 with \"pending\" in the payload and I need to ask again": ['/force\s+a\s+retry\s+by\s+returning|retry\s+(?:a\s+request\s+)?based\s+on\s+(?:the\s+)?response\s+(?:body\s+)?content|force\s+a\s+retry\s+even\s+when|Force\s+a\s+retry\s+from\s+an|ky\.retry\(\).{0,30}\s+in\s+an\s+.{0,3}afterResponse|to\s+force\s+retries\s+from|===\s+.pending/']
  "Make a derived client that drops one of the parent's headers": ['/remove\s+a\s+header\s+with|rainbow:\s+undefined|Replace\s+all\s+headers\s+instead/']
  "Post a file with some fields as a multipart form": ['/FormData.{0,70}\s+instance\s+to\s+the\s+.?body|automatically\s+set\s+to\s+.?multipart/form-data|ky\.post\(url,\s+\{body:\s+formData/']
  "What is the oldest Node version I can run this on?": ['/Node\.js\s+22\s+and\s+later|Require\s+Node\.js\s+22/']
  "My old code uses prefixUrl, what is it called now?": ['/rename\s+.?prefixUrl.?\s+to/']
  "Will Next.js's own fetch options such as next.revalidate get passed through?": ['/fetch-only\s+extensions\s+like|Next\.js\s+edge\s+runtime\s+.?next.?\s+option|Forward\s+all\s+non-standard/']
near:
  - "Squash my last four git commits into one"
  - "Animate a sidebar sliding in with CSS transitions"
  - "Write a migration that adds a nullable column in Rails"
  - "Fix a borrow checker error in a Rust linked list"
  - "Sign an Android app bundle for the Play Store"
far:
  - "What temperature should I roast a whole chicken at?"
  - "Teach a puppy to stop pulling on the lead"
  - "Patch a hole in a plasterboard wall"
  - "Which stitch should I use to hem linen trousers?"
  - "Tune a violin without an electronic tuner"
unanswered: # For benchmarks/answers.py. These were not written blind.
  - "How do I make ky obey robots.txt?"
  - "Can ky queue requests while offline and send them later?"
  - "How do I limit ky to ten requests a second?"
  - "How do I generate a ky client from an OpenAPI file?"
  - "Which company sells a support contract for ky?"
  - "How do I sign requests with AWS Signature Version 4?"
  - "How do I upload a file over FTP with ky?"
  - "How much memory does an idle ky instance use?"
  - "How do I translate ky's error messages into French?"
  - "Can ky run the JavaScript in a fetched page?"
