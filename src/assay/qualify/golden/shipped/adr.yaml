# An invented source. Its claims are model-labelled.
name: 0014-offline-fare-validation.md
text: |
  # ADR 14: Offline fare validation

  ## Context

  This one has been going round in circles for a while, and it is time to
  write something down. Tram validators lose their mobile signal for up to
  six minutes in the harbour tunnel.

  ## Decision

  Validators will check cards against a local deny list. They will refresh
  that list every 15 minutes and upload stored taps in batches of 200. If
  the list is more than 24 hours old, a validator must refuse all cards.

  ## Consequences

  The fare service no longer sets prices at tap time; it calculates each
  rider's daily total at 03:30. None of the options felt especially
  elegant, to be honest. The longer comparison is in the appendix for anyone
  who wants it.
claims:
  - statement: Tram validators lose their mobile signal for up to six minutes in the harbour tunnel.
    quote: "Tram validators lose their mobile signal for up to\nsix minutes in the harbour tunnel"
  - statement: Validators will check cards against a local deny list.
    quote: "Validators will check cards against a local deny list"
  - statement: Validators will refresh the deny list every 15 minutes.
    quote: "They will refresh\nthat list every 15 minutes"
  - statement: Validators will upload stored taps in batches of 200.
    quote: "upload stored taps in batches of 200"
  - statement: If the deny list is more than 24 hours old, a validator must refuse all cards.
    quote: "If\nthe list is more than 24 hours old, a validator must refuse all cards"
  - statement: The fare service no longer sets prices at tap time.
    quote: "The fare service no longer sets prices at tap time"
  - statement: The fare service calculates each rider's daily total at 03:30.
    quote: "it calculates each\nrider's daily total at 03:30"
