# An invented source. Its claims are model-labelled.
name: README.md
text: |
  # Mossgauge

  If you have ever lost a tray of seedlings over a long weekend, you will
  understand why we bothered.

  Mossgauge is a soil-moisture logger for commercial greenhouses. It polls
  each probe every **90 seconds** and stores the readings in a local SQLite
  file.

  ## Before you install

  You need probe firmware 2.6 or later to run Mossgauge. One base station
  supports up to 48 probes. Wireless probes are not supported.

  ## Alerts

  When a bed stays below 18% moisture for ten minutes, Mossgauge sends a
  text message to the grower on duty.

  Curious how it looks on a real bench? There are photos at
  https://example.com/mossgauge/gallery.
claims:
  - statement: Mossgauge is a soil-moisture logger for commercial greenhouses.
    quote: "Mossgauge is a soil-moisture logger for commercial greenhouses"
  - statement: Mossgauge polls each probe every 90 seconds.
    quote: "It polls\neach probe every **90 seconds**"
  - statement: Mossgauge stores the readings in a local SQLite file.
    quote: "stores the readings in a local SQLite\nfile"
  - statement: Mossgauge needs probe firmware 2.6 or later.
    quote: "You need probe firmware 2.6 or later to run Mossgauge"
  - statement: One Mossgauge base station supports up to 48 probes.
    quote: "One base station\nsupports up to 48 probes"
  - statement: Mossgauge does not support wireless probes.
    quote: "Wireless probes are not supported"
  - statement: When a bed stays below 18% moisture for ten minutes, Mossgauge sends a text message to the grower on duty.
    quote: "When a bed stays below 18% moisture for ten minutes, Mossgauge sends a\ntext message to the grower on duty"
