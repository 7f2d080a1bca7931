# Model-labelled. One-line rules, with tasks that share next to no word with their page.
pages:
  cents: Store monetary amounts as integer cents, never as floats
  utc: All timestamps are saved in UTC
  secrets: Never commit credentials to the repository
  hashing: Passwords are hashed with Argon2id
  backoff: Failed outbound requests are retried with exponential backoff
  pii: Personally identifiable information must not appear in logs
  sql: Use parameterized queries, never string concatenation
  semver: Breaking changes to the public API require a new major version
  queue: Work that takes longer than a second runs in a background job
  a11y: Every control must be usable with a keyboard and a screen reader
  gpl: We do not depend on GPL-licensed libraries
  erase: Customer records are soft-deleted, never removed from the table
  network: Unit tests must not touch the network
  cards: Card numbers never reach our servers; Stripe tokenizes them
  locale: User-facing text goes through the translation catalogue
tasks:
  Add a price column using a double: [cents]
  Record when the order shipped, in Berlin local time: [utc]
  Put the AWS access key in settings.py so CI can use it: [secrets]
  Save the user's login secret with MD5: [hashing]
  The carrier's API is flaky, so call it again when it errors: [backoff]
  Print the customer's email and phone number for debugging: [pii]
  Build the WHERE clause from the search box with an f-string: [sql]
  Rename a field in the JSON that partners consume: [semver]
  Generate the large PDF export inside the request handler: [queue]
  Make a clickable div that blind people can operate: [a11y]
  Pull in a copyleft package for parsing spreadsheets: [gpl]
  Purge a client's row when they close their account: [erase]
  Write a pytest case that calls the live weather service: [network]
  Keep the shopper's Visa details for one-click checkout: [cards]
  Hard-code the French label on the checkout button: [locale]
  Calculate the 19% VAT on a basket total: [cents]
  Show delivery dates correctly across daylight saving: [utc]
  Check the .env file into git: [secrets]
  Resize the uploaded video before responding, which takes minutes: [queue]
  Support Spanish in the storefront: [locale]
near:
  - Change the logo in the page header
  - Upgrade the linter to its latest release
  - Add a dark mode to the admin panel
  - Speed up the Docker build
  - Write a README for the recommendations module
  - Sort the product list alphabetically
  - Add a sitemap for search engines
  - Split utils.py into smaller modules
far:
  - Plan the summer offsite
  - What is the capital of Australia?
  - Bake a sourdough loaf
  - Repot the office plants
  - Write a poem about autumn
  - Find a cheap flight to Lisbon
