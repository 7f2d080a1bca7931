# Model-labelled, and used in tuning. For a base ingested from docs/ of encode/httpx at ae1b9f66.
tasks:
  My call gives up after a few seconds although I configured nothing: ["/5 seconds|five seconds|timeouts everywhere|reasonable .?timeouts/"]
  I get a 301 back instead of the page it points to: ["/follow(ing)? redirects|redirect following|follow_redirects/"]
  What replaces the Session object that I used before?: ["/requests.Session/"]
  Talk to a dev box that has a self-signed cert: ["/disable SSL verif|your own certificates|trustme|disabling verif/"]
  Do mutual TLS: ["/client.side certificates/"]
  Cap how many sockets are open at once: ["/max_connections|maximum number of allowable|httpx.Limits/"]
  The page comes back with garbled accented letters: ["/charset|character.set|default.encoding/"]
  Run a callback on every outgoing call: ["/event hooks|Called after a request/"]
  Download a 10 GB file without holding it in RAM: ["/stream(ing)? responses|large downloads|large response/"]
  Fake the server in my unit tests: ["/mock/"]
  Avoid fetching the same resource twice by keeping the answer: ["/caching/"]
  Send a JSON payload with a DELETE: ["/not supporting a request body|do not support .content|generic .\\.request/"]
  Stop it from picking up HTTP_PROXY from my shell: ["/trust_env/"]
  Route my traffic through Tor: ["/SOCKS/"]
  Show a progress bar while fetching: ["/progress/"]
  Log in with a username and password: ["/basic (and digest )?(HTTP )?auth/"]
  Throw an exception on a 404: ["/raise_for_status|raise an exception for any|HTTPStatusError/"]
  Call my Flask app in-process without opening a port: ["/WSGI/"]
  Try again automatically when the connection is refused: ["/retries|retried/"]
  Use it with await in my event loop: ["/AsyncClient|async client|asynchronous requests/"]
near:
  - Add an index to the orders table in Postgres
  - Centre a div with CSS grid
  - Train a classifier on customer reviews
  - Write a Helm chart for the scheduler
  - Parse dates from a spreadsheet
  - Resize images to thumbnails
  - Implement a priority queue
  - Compute the payroll for March
far:
  - Plan the team lunch
  - Water the plants every day
  - Who wrote Middlemarch?
  - Fix a squeaky door
  - Request a day off
  - Make a timetable for the school play
