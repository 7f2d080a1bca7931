# An invented source. Its claims are model-labelled.
name: playout-failover.md
text: |
  # Runbook: radio playout failover

  If you are reading this at four in the morning, take a breath first.

  The standby playout server is `air-b`. It holds 72 hours of scheduled
  audio and syncs with the primary every five minutes.

  ## Steps

  1. Start the failover only if the station has been silent for more than
     40 seconds.
  2. Run `airctl take air-b` to put the standby server on air.
  3. Do not reboot the primary until its logs have been copied.
  4. Report the outage to the duty producer within 30 minutes.

  That's the worst of it over. For everything else, try the studio handbook.
claims:
  - statement: The standby playout server is air-b.
    quote: "The standby playout server is `air-b`"
  - statement: The standby playout server holds 72 hours of scheduled audio.
    quote: "It holds 72 hours of scheduled\naudio"
  - statement: The standby playout server syncs with the primary every five minutes.
    quote: "syncs with the primary every five minutes"
  - statement: The playout failover is started only if the station has been silent for more than 40 seconds.
    quote: "Start the failover only if the station has been silent for more than\n   40 seconds"
  - statement: Running airctl take air-b puts the standby playout server on air.
    quote: "Run `airctl take air-b` to put the standby server on air"
  - statement: The primary playout server must not be rebooted until its logs have been copied.
    quote: "Do not reboot the primary until its logs have been copied"
  - statement: A playout outage must be reported to the duty producer within 30 minutes.
    quote: "Report the outage to the duty producer within 30 minutes"
