# Model-labelled, and written before any tuning. A mobile team's one-line rules.
pages:
  main-thread: Never do disk or network I/O on the main thread
  keychain: Auth tokens are kept in the Keychain or Keystore, not in preferences
  offline: Every screen must work without connectivity, from the local cache
  permissions: Ask for a permission only at the moment it is needed
  min-os: We support iOS 16 and Android 10 and later
  size: The download must stay under 60 MB
  consent: No analytics event is sent before the user has consented to tracking
  iap: Digital goods are sold only through in-app purchase
  rtl: Layouts use leading and trailing, so that right-to-left languages work
  font-scale: Text respects the system's font size setting
  quiet: No push notifications between 22:00 and 08:00 local time
  battery: Location is not polled in the background, because it drains the battery
  staged: Store releases go out in stages, starting at 1%
  colours: Colours come from the design tokens, never from hex literals
  schema: Every change to the Room schema ships with a migration
  deep-links: Parameters of deep links are untrusted and must be validated
  crash: A release is halted if crash-free sessions fall below 99.5%
  touch: Touch targets are at least 44 points wide and high
tasks:
  Read the big JSON file synchronously in onCreate: [main-thread]
  Remember the login JWT in UserDefaults: [keychain]
  What should the feed show in airplane mode?: [offline]
  Prompt for camera and contacts access at first launch: [permissions]
  Use an API that only exists on the newest iPhones: [min-os]
  Bundle a 200 megabyte intro video with the app: [size]
  Fire a Mixpanel ping as soon as the app opens: [consent]
  Let people pay for the premium subscription with PayPal: [iap]
  Add Arabic and Hebrew: [rtl]
  Fix the label at 12 points so that it never grows: [font-scale]
  Send everyone a promo alert at midnight: [quiet]
  Track the GPS position every ten seconds while the app is closed: [battery]
  Publish version 5 to all users on Google Play: [staged]
  "Make the button #FF5500": [colours]
  Add a column to the on-device SQLite table: [schema]
  Open whatever address arrives in the myapp:// URL: [deep-links]
  Crashlytics shows a spike since yesterday's build: [crash]
  Shrink the close icon so it is a tiny thing to tap: [touch]
near:
  - Sort the contacts list by surname
  - Rename the ProfileViewModel class
  - Write a script that generates the changelog
  - Add a regex to parse postcodes
  - Speed up the Gradle build on CI
  - Document the backend's invoice endpoint
  - Replace the date library
  - Add confetti when a level is completed
far:
  - Book a dentist appointment
  - How do volcanoes form?
  - Knit a scarf
  - Arrange the seating for a wedding
  - Prune the apple tree
  - Recommend a detective novel
