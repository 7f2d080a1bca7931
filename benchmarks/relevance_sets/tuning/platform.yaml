# Model-labelled. An infrastructure team's rules and facts.
pages:
  terraform: Cloud resources are changed only through Terraform, never in the console
  latest: Container images are pinned by digest; the latest tag is banned
  limits: Every pod declares CPU and memory limits
  buckets: S3 buckets block public access
  ssh: Nobody logs in to production hosts directly; use Session Manager
  freeze: No releases between 20 December and 3 January
  canary: Rollouts start with a 5% canary
  backups: Database backups are restored in a drill every month
  region: Data of European customers stays in eu-central-1
  certs: TLS certificates are issued and renewed by cert-manager
  paging: Alerts page a person only for symptoms that users feel
  cardinality: Metric labels must not hold unbounded values such as user ids
  postmortem: Every outage gets a blameless post-mortem within five days
  iam: IAM policies grant least privilege, with no wildcards
  dns: Lower the DNS TTL a day before moving a service
  redis: Redis is a cache and may lose its contents at any time
  index: Create Postgres indexes concurrently, to avoid locking writes
  vault: Secrets come from Vault at start-up and are rotated every 90 days
  tags: Every resource carries an owner and a cost-centre tag
  zones: Stateful services run in three availability zones
  force: Force-pushing to main is forbidden
  review: A pull request needs two approvals before it is merged
tasks:
  Quickly click together a load balancer in the AWS web UI: [terraform]
  Use nginx:latest in the deployment: [latest]
  Write the Kubernetes manifest for the new worker: [limits]
  Let anyone on the internet download the files from our object storage: [buckets]
  SSH into the live server to look at a stuck process: [ssh]
  Ship the new version on Christmas Eve: [freeze]
  Deploy the rewrite to all users at once: [canary]
  Make sure we could recover if Postgres were wiped: [backups]
  Replicate the German users' records to Virginia: [region]
  HTTPS on the status site expires next week: [certs]
  Wake the on-call engineer whenever disk use passes 60%: [paging]
  Add the session token as a dimension on the Prometheus counter: [cardinality]
  Write up yesterday's incident: [postmortem]
  Give the lambda admin rights on everything: [iam]
  Point the domain at the new cluster's IP address: [dns]
  Keep the only copy of shopping carts in Redis: [redis]
  Speed up lookups by email on the huge users table: [index]
  Pass the database password to the app: [vault]
  Work out which team is spending what on the cloud bill: [tags]
  Run Kafka on a single machine in one data centre: [zones]
  Rewrite the history of the master branch to drop a commit: [force]
  Land my change without waiting for a reviewer: [review]
near:
  - Add a spinner to the signup form
  - Convert the shell script to Python
  - Implement fuzzy search for product names
  - Fix the off-by-one error in the date picker
  - Add colour to the CLI's help output
  - Parse the supplier's XML feed
  - Write unit tests for the discount calculator
  - Compress the hero image on the home page
far:
  - Choose a birthday present for a colleague
  - How long should I boil an egg?
  - Paint the meeting room green
  - Explain the offside rule
  - Freeze the leftover soup
  - Learn three chords on the guitar
