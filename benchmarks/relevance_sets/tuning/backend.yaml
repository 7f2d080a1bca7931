# Model-labelled. A web backend's rules, with tasks that often share a word with their page.
pages:
  token-cache: [Never share a token cache between sessions, A cache keyed on the client alone gave one user the token of another.]
  backoff: [Retry with exponential backoff and jitter, Fixed delays made every worker hit the service again at the same moment.]
  cents: [Store money as integer cents, Floats lost a cent on one invoice in a thousand.]
  utc: [Keep timestamps in UTC, Convert to the user's time zone only for display.]
  migrations: [Database migrations must be reversible, Write the down step too. Add a column first and drop the old one in a later release.]
  pii-logs: [Personal data stays out of logs, Email addresses and phone numbers are masked before logging.]
  flags: [Ship risky changes behind a feature flag, Remove the flag within two releases.]
  pagination: [List endpoints use cursor pagination, Offsets skip rows when the table changes during a scan.]
  passwords: [Hash passwords with Argon2id, Old bcrypt hashes are upgraded at the next login.]
  webhooks: [Webhook handlers must be idempotent, The provider delivers each event at least once. Deduplicate on the event id.]
  n-plus-one: [Avoid N+1 queries in the ORM, Load related rows eagerly when rendering a list.]
  uploads: [Uploads go straight to S3 through presigned URLs, The API server never buffers a file.]
  friday: [Do not deploy on Fridays, Nobody is on call to roll back over the weekend.]
  mocks: [Do not mock the database in integration tests, A mocked repository hid a broken constraint for a month.]
  rate-limit: [The public API allows 100 requests a minute per key, "Past the rate limit it answers 429 with Retry-After."]
  pinning: [Pin dependencies with a lock file, An unpinned upgrade of the parser broke the nightly build.]
  sql: [Never build SQL by string concatenation, Use bound parameters for every value.]
  kafka: [Order events are partitioned by customer id in Kafka, Consumers rely on ordering within a partition.]
  alt-text: [Every image needs alt text, Screen readers are part of our accessibility review.]
  docker: [Docker images run as a non-root user, The base image is distroless.]
  timeouts: [Every outbound HTTP call sets a timeout, A hung connection once held all the workers.]
  i18n: [User-facing strings go through the translation catalogue, Do not join translated fragments.]
  soft-delete: [Accounts are soft-deleted for 30 days, A nightly job purges them afterwards.]
  cors: [CORS allows only our own origins, No wildcard with credentials.]
tasks:
  Add caching of OAuth tokens to the gateway: [token-cache]
  Add retries to the payment HTTP client: [backoff, timeouts]
  Compute invoice totals with discounts: [cents]
  Write a migration that renames the surname column: [migrations]
  Log the email address when signup fails: [pii-logs]
  Paginate the orders endpoint: [pagination]
  Implement password reset: [passwords]
  Handle the Stripe refund webhook: [webhooks]
  Let people upload a profile picture: [uploads]
  Write integration tests for the order repository: [mocks]
  Build a SQL query from the search filters: [sql]
  Show the timestamp of each comment: [utc]
  Memoize access tokens so that we call the identity provider less: [token-cache]
  The importer gives up on the first 503; make it retry: [backoff]
  Add a money field for shipping costs: [cents]
  Send the daily digest at 8 in each user's time zone: [utc]
  Drop the unused nickname column from the database: [migrations]
  Add debug logging of phone numbers to the SMS sender: [pii-logs]
  Roll out the new checkout behind a flag: [flags]
  Add an endpoint that lists all shipments: [pagination]
  Move the legacy users off bcrypt: [passwords]
  Receive GitHub webhooks for pull request events: [webhooks]
  The order list page makes hundreds of queries: [n-plus-one]
  Accept CSV uploads of up to 2 GB: [uploads]
  Schedule the deployment of version 4: [friday]
  Raise the rate limit for enterprise customers: [rate-limit]
  Upgrade our dependencies: [pinning]
  Write a Kafka consumer for order events: [kafka]
  Write a Dockerfile for the report worker: [docker]
  Call the weather provider over HTTP: [timeouts]
  Translate the onboarding emails into German: [i18n]
  Let a customer delete their account: [soft-delete]
  The browser blocks our API with a CORS error: [cors]
  Put product images on the landing page: [alt-text]
near:
  - Add a new service for users
  - Update the project documentation
  - Train a recommendation model on viewing history
  - Fix the layout of the settings page
  - Make the system work better with large data
  - Add a billing dashboard for resellers
  - Change the colour of the submit button
  - Implement proration for annual subscriptions
  - Refactor the user service to be simpler
  - Tune the garbage collector of the JVM
  - Create a new report for the sales team
  - Add keyboard shortcuts to the editor
  - Improve the error messages of the command line tool
  - Generate PDF certificates for course graduates
  - Check that the code builds and runs
  - Use a different font in the mobile app
far:
  - Plan the team lunch for next month
  - Order new chairs for the office
  - Draft a press release about the new store
  - Book a room for the quarterly review
  - Water the plants every day
  - Write a blog post about our history
  - Set up a training session for new hires
  - Change the key of the song to D minor
  - Design a table for the dining room
  - Calibrate the thermostat firmware
