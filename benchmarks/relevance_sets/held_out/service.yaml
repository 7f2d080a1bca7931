# Model-labelled, and written before any tuning. A software service's decisions and bans.
pages:
  tenant: Every query is scoped to the caller's tenant
  uuid: Public identifiers are UUIDs, never sequential integers
  escape: User-supplied content is escaped before it is rendered as HTML
  idempotency: Payment endpoints require an idempotency key
  email: Outgoing mail is sent through Postmark, never by SMTP from the app
  cursor: Collections are returned in pages of at most 100 items
  errors: Stack traces are never shown to clients
  sleep: Tests wait for a condition and never sleep
  monolith: We decided to stay a monolith and add no microservices
  pnpm: JavaScript dependencies are installed with pnpm
  audit: Each action by an administrator is written to the audit trail
  files: Uploaded files are scanned for malware before anyone can open them
  lockout: An account is locked after five failed sign-in attempts
  prod-data: Production data is never copied to staging or laptops
  exceptions: Do not catch an exception only to ignore it
  config: Settings come from environment variables, not from constants in code
  random: Security tokens come from a cryptographically secure generator
  graphql: We rejected GraphQL in favour of REST
  outbox: Events are published through the outbox table, in the same transaction as the change
  metric: Weights and distances are stored in metric units
tasks:
  Fetch invoices by id without checking which organization owns them: [tenant]
  Put the auto-increment primary key in the share URL: [uuid]
  Display comments with innerHTML: [escape]
  Shoppers are charged twice when they double-click: [idempotency]
  Send a welcome message to new signups with smtplib: [email]
  Return all 50,000 products from one API call: [cursor]
  Include the traceback in the 500 response: [errors]
  Fix the flaky spec by pausing for two seconds: [sleep]
  Split billing out into its own deployable service: [monolith]
  Run npm install lodash: [pnpm]
  Let support staff impersonate a user: [audit]
  Allow attachments on tickets: [files]
  Protect the login form from password guessing: [lockout]
  Load a dump of the live database on my machine to reproduce a bug: [prod-data]
  Wrap the call in try/except and pass: [exceptions]
  Hard-code the URL of the search cluster: [config]
  Make the password reset code with Math.random: [random]
  Add an Apollo server for the frontend: [graphql]
  Notify Kafka after the order is committed: [outbox]
  Save the parcel's mass in pounds: [metric]
near:
  - Centre the heading on the pricing page
  - Add a favicon
  - Implement Dijkstra's algorithm for the route planner
  - Update the copyright year in the footer
  - Add an emoji picker to the editor
  - Write a tutorial for the plugin system
  - Profile the slow image thumbnailer
  - Rename the variable tmp to something clearer
far:
  - Organize the holiday party
  - How far away is the Moon?
  - Make a vegetarian lasagne
  - Sell my old sofa
  - Learn to swim the butterfly
  - Write a toast for a retirement
