# An invented source. Its claims are model-labelled.
name: RELEASE-5.2.md
text: |
  # Cuewright 5.2

  Spring is here, and so is a release we are rather proud of.

  ### New

  * Cuewright can now export subtitles as WebVTT.
  * The waveform view loads files of up to 6 hours. It zooms in to a single
    frame with `Ctrl+0`.

  ### Changed

  * Autosave now runs every 45 seconds and keeps the last 30 snapshots.
  * Projects saved in 5.2 cannot be opened in 4.x.

  ### Fixed

  * The spell checker no longer freezes when a cue contains right-to-left
    text.

  A big round of applause for everyone who tried the betas. Drop by
  https://example.com/cuewright/forum and tell us what you make of it!
claims:
  - statement: Cuewright 5.2 can export subtitles as WebVTT.
    quote: "Cuewright can now export subtitles as WebVTT"
  - statement: The Cuewright waveform view loads files of up to 6 hours.
    quote: "The waveform view loads files of up to 6 hours"
  - statement: The Cuewright waveform view zooms in to a single frame with Ctrl+0.
    quote: "It zooms in to a single\n  frame with `Ctrl+0`"
  - statement: Cuewright autosave now runs every 45 seconds.
    quote: "Autosave now runs every 45 seconds"
  - statement: Cuewright autosave keeps the last 30 snapshots.
    quote: "keeps the last 30 snapshots"
  - statement: Projects saved in Cuewright 5.2 cannot be opened in 4.x.
    quote: "Projects saved in 5.2 cannot be opened in 4.x"
  - statement: The Cuewright spell checker no longer freezes when a cue contains right-to-left text.
    quote: "The spell checker no longer freezes when a cue contains right-to-left\n  text"
