# An invented source. Its claims are model-labelled.
name: configuration.md
text: |
  # Configuring Platenspool

  Let's take a quick tour of the knobs.

  Platenspool reads its settings from `/etc/platenspool/spool.toml`. It
  reloads them on `SIGHUP` and refuses to start if the file contains an
  unknown key.

  | Key | Description |
  |-----|-------------|
  | `listen_port` | Defaults to 6340. |
  | `max_job_mb` | Sets the largest print job accepted, in megabytes; defaults to 150. |
  | `hold_hours` | Must be between 1 and 96. |

  The `duplex` setting has no effect on label printers.

  Worked examples are collected in the next chapter, should you prefer to
  learn that way.
claims:
  - statement: Platenspool reads its settings from /etc/platenspool/spool.toml.
    quote: "Platenspool reads its settings from `/etc/platenspool/spool.toml`"
  - statement: Platenspool reloads its settings on SIGHUP.
    quote: "It\nreloads them on `SIGHUP`"
  - statement: Platenspool refuses to start if the settings file contains an unknown key.
    quote: "refuses to start if the file contains an\nunknown key"
  - statement: Platenspool's listen_port defaults to 6340.
    quote: "`listen_port` | Defaults to 6340"
  - statement: Platenspool's max_job_mb sets the largest print job accepted, in megabytes.
    quote: "`max_job_mb` | Sets the largest print job accepted, in megabytes"
  - statement: Platenspool's max_job_mb defaults to 150.
    quote: "defaults to 150"
  - statement: Platenspool's hold_hours must be between 1 and 96.
    quote: "`hold_hours` | Must be between 1 and 96"
  - statement: Platenspool's duplex setting has no effect on label printers.
    quote: "The `duplex` setting has no effect on label printers"
