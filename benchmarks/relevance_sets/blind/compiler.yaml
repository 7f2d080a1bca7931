# Model-labelled, blind. An invented team that maintains a programming language's compiler and standard library.
pages:
  keywords: [New keywords wait for an edition, "Reserving a word breaks existing identifiers, so it happens only at the three-yearly edition boundary."]
  error-codes: [Diagnostic codes are never reused, "A retired code stays in the index, marked as no longer emitted."]
  reproducible: [Output is reproducible bit for bit, "No timestamp, hostname or absolute path may be embedded in an artifact."]
  bootstrap: [The compiler must build with the previous stable release, "Its own source may not use a language feature until that feature has shipped once."]
  float-order: [Floating-point operations are never reordered, "The optimiser keeps IEEE results exactly, at every optimisation level."]
  perf-gate: [A compile-time regression above two percent blocks a merge, "The benchmark bot's instruction count is the measure that decides."]
  crash-test: [Every internal crash gets a minimised regression test, "Reduce the input to under thirty lines and put it in tests/crashes."]
  deprecation: [Public library functions are deprecated but never removed, "The old name stays as a thin wrapper with a warning."]
  new-targets: [A new target needs two maintainers and CI hardware, "Without both it lives in a fork."]
  no-network: [The toolchain never contacts the network unasked, "There is no telemetry and no automatic update check."]
  llvm-patches: [LLVM fixes go upstream first, "Our vendored copy takes only backports of commits already accepted there."]
  gpl: [No copyleft code in the runtime, "It is linked into every user's program, so only MIT or Apache sources may be borrowed."]
  parser: [The parser stays hand-written, "We rejected grammar generators because their error recovery was poor."]
  overflow: [Integer overflow traps in all build modes, "Modular arithmetic is available only through the explicit wrapping operators."]
  backports: [Point releases carry only miscompilation and security fixes, "Everything else waits for the next six-week train."]
tasks:
  Make await special syntax next month although some people name variables that: [keywords]
  E0412 is free now, so give that number to my new type mismatch message: [error-codes]
  Stamp each executable with the date and the machine it was made on: [reproducible]
  Tidy our type checker using the pattern syntax that landed yesterday: [bootstrap]
  Vectorise loops that sum doubles by regrouping the additions: [float-order]
  My inference patch makes builds five per cent slower, can it still land?: [perf-gate]
  I fixed the segfault on that customer's huge file, what else goes in the PR?: [crash-test]
  Delete the misspelt string helper now that a better one exists: [deprecation]
  A hobbyist offers a port to the Amiga: [new-targets]
  Collect anonymous statistics on which flags people use: [no-network]
  Correct a register allocator bug directly in our bundled backend: [llvm-patches]
  Paste in glibc's memcpy since it beats ours: [gpl]
  Switch the front end over to ANTLR: [parser]
  Skip the check on adding two i32 values when optimising, for speed: [overflow]
  Can my nicer hint wording get into 1.42.1?: [backports]
near:
  - Design a sticker of the mascot for the conference
  - Add a dark theme to the documentation site
  - Write a beginners' tutorial on closures
  - Fix the bracket colours in the editor plugin
  - Pick a new time for the weekly triage meeting
far:
  - Smoke a side of salmon over oak chips
  - Fit a child for a first pair of glasses
  - Harvest honey from the hives
  - Reupholster a Victorian armchair
  - Dig drainage for a football pitch
