# Model-labelled, and used in tuning. For a base ingested from README.md, CONTRIBUTING.md,
# SECURITY.md, doc/assets.md, doc/release-checklist.md and the last 60 commits of sharkdp/bat at
# 2ba8db9c.
tasks:
  I fixed a spelling mistake in the manual. Must I note that anywhere?: ["/changelog entry is not necessary/"]
  Submit my own colour scheme to be bundled: ["/not accepting new default themes/"]
  Where does a test for my new flag go?: ["/integration_tests/"]
  See the tabs and carriage returns in a file: ["/--show-all|bat -A/"]
  Stop it from opening a scrollable view for long files: ["/--paging=never/"]
  Follow a growing log with colours: ["/tail -f/"]
  Put a file on the clipboard without the numbers in the margin: ["/xclip/"]
  I installed it with apt and the shell says command not found: ["/batcat/"]
  Which compiler do I need?: ["/Rust 1\\.79/"]
  Get it onto my Mac: ["/brew install|port install/"]
  It crashes on Windows with a missing VCRUNTIME DLL: ["/Redistributable/"]
  I need a binary that runs without glibc: ["/musl/"]
  Switch to another colour scheme for good: ["/BAT_THEME\\b/"]
  Hide the box and the file name but keep the numbering: ["/--style=numbers/"]
  Keep the colours when I redirect the output: ["/--force-colorization|--color=always/"]
  Treat files ending in .tpl as HTML: ["/--map-syntax/"]
  Undo my custom grammars: ["/cache --clear/"]
  The scroll wheel does nothing: ["/mouse-wheel/"]
  Indentation looks too wide: ["/--tabs|expands tabs/"]
  Make a starter settings file: ["/--generate-config-file/"]
  Set options for every user of the machine: ["/systemwide|system wide/"]
  Output from my build log comes out as a mess of brackets and digits: ["/ANSI escape|--strip-ansi/"]
  The numbers in the margin are too dark to read: ["/OneHalfDark|try a different theme/"]
  Open an old Windows-1252 document: ["/iconv|convert to UTF-8/"]
  Call the highlighter from my own Rust program: ["/as a library/"]
  I found an exploitable bug. Whom do I tell?: ["/security vulnerability/"]
  Should I commit the regenerated binary with my new grammar?: ["/not.? include the changed/"]
  Read manual pages in colour: ["/MANPAGER|batman/"]
  May my company use this?: ["/MIT License/"]
  How do I word my line in the release notes?: ["/Entries must follow this format/"]
near:
  - Add a foreign key to the invoices table
  - Set up single sign-on with Okta
  - Retry failed HTTP requests
  - Autoscale the worker pods
  - Add push notifications to the iOS app
  - Speed up the matrix multiplication on the GPU
far:
  - Choose a colour for the kitchen walls
  - Feed the cat
  - Book a dentist's appointment
  - File my tax return
