# What distracting pages are made of. Many subjects use a word of the shipped fixtures in another
# sense or about another thing, such as design tokens, so that they compete for a place.
subjects:
  - design tokens
  - parser token streams
  - thumbnail caches
  - build caches
  - DNS cache entries
  - font caches
  - training sessions
  - screen sharing sessions
  - debugger sessions
  - login page illustrations
  - app store screenshots
  - feature store snapshots
  - shared calendars
  - shared drive folders
  - keyboard shortcuts
  - translation keys
  - log rotation settings
  - on-call rotations
  - retry buttons
  - flaky test retries
  - webhook documentation pages
  - password field styles
  - hash map benchmarks
  - CSV import previews
  - PDF export margins
  - customer interview notes
  - customer satisfaction surveys
  - dependency upgrades
  - database diagrams
  - bird migration datasets
  - column widths
  - table headers
  - upload progress bars
  - image captions
  - timestamp tooltips
  - search suggestions
  - email footers
  - release notes
  - error pages
  - status dashboards
  - onboarding checklists
  - office badges
  - meeting room bookings
  - map tiles
  - video subtitles
  - push notification icons
  - load test scenarios
  - staging fixtures
  - API changelogs
  - queue depth charts
  - container base images
  - accessibility audits
  - spelling dictionaries
  - colour palettes
  - support macros
  - warehouse labels
  - printer drivers
  - analytics events
  - sitemap files
  - backup drills
titles:
  decision:
    - Keep {subject} in the main repository
    - One team owns all {subject}
    - Generate {subject} in the nightly job
    - We review {subject} every {number} days
  constraint:
    - Changes to {subject} need a second reviewer
    - At most {number} people may edit {subject}
    - Old {subject} must be archived within {number} days
  pattern:
    - Name {subject} after their purpose
    - Check {subject} before each release
    - Prefer small changes to {subject}
    - Document new {subject} in the handbook
  anti-pattern:
    - Never edit {subject} by hand
    - Do not copy {subject} between environments
    - Leaving {subject} without an owner
  commitment:
    - Tidy the {subject} before the next audit
    - Hand the {subject} over to the platform team
  claim:
    - The {subject} were last reviewed {number} weeks ago
    - There are {number} open tickets about {subject}
    - The {subject} are listed on the team's wiki
details:
  - Two teams used to do this differently, and the results drifted apart.
  - The last incident with {subject} took {number} minutes to notice.
  - New colleagues ask about this in their first week.
  - A script reports the exceptions every Monday.
  - It costs little, and saves a manual step later.
  - The earlier approach did not scale past {number} users.
  - Exceptions need a ticket that says why.
asides:
  - It came up in the "{word}" discussion.
  - The meeting notes are filed under "{word}".
  - Tickets about it carry the label "{word}".
