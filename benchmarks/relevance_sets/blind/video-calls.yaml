# Model-labelled, blind. An invented team that builds a video-calling service.
pages:
  audio-first: [Audio wins when bandwidth is short, "Below 150 kbit/s the client drops video entirely and keeps the voice stream."]
  recording-consent: [Recording is announced to every participant, "A banner and a chime precede any capture, and no account setting may suppress them."]
  drain-servers: [Media servers are drained before a restart, "A node takes no new rooms and waits up to four hours for its existing ones to end."]
  codec-licence: [Royalty-free codecs only, "We ship Opus, VP9 and AV1, and nothing that needs a patent licence."]
  room-ids: [Room identifiers are unguessable, "Each holds 128 random bits and is never chosen by a person."]
  join-muted: [Large rooms start muted, "From the ninth participant on, newcomers enter with the microphone off."]
  no-remote-unmute: [Only its owner can enable a microphone or camera, "A moderator may send a request but can never activate another person's device."]
  reconnect: [A dropped participant keeps their seat for 60 seconds, "Reconnection within that window restores the session without passing through the lobby."]
  log-addresses: [IP addresses are truncated in logs, "The last octet is zeroed before a line leaves the server."]
  browsers: [We support the last two major browser versions, "Anything older gets an upgrade page and no workarounds."]
  eu-media: [European tenants' media stays in the EU, "Their streams are relayed only through Frankfurt or Dublin, even during an outage."]
  chat-retention: [Chat is erased when the room closes, "Messages live in memory only and are never written to disk."]
  load-tests: [Load tests run on the synthetic cluster, "Bot participants must never be pointed at production."]
  emergency: [Dial-out never reaches emergency numbers, "The telephone gateway rejects 112, 911 and 999 because we cannot supply a location."]
  blur-local: [Background effects run on the device, "Unprocessed camera frames are never uploaded for segmentation."]
tasks:
  Decide what to sacrifice for someone on a terrible train connection: [audio-first]
  A sales manager wants to tape calls without the prospect noticing: [recording-consent]
  Reboot the SFU boxes this afternoon for the kernel patch: [drain-servers]
  Add H.265 so that iPhones use less battery: [codec-licence]
  Let customers have memorable meeting links like /acme-standup: [room-ids]
  Latecomers to the all-hands complain that nobody hears them at first: [join-muted]
  Give teachers a button that switches on a pupil's webcam: [no-remote-unmute]
  What should happen when a phone hops from wifi to 4G in mid-call?: [reconnect]
  Print where each caller connects from in the debug output: [log-addresses]
  A client reports a broken layout on a five-year-old Safari: [browsers]
  Fail German customers over to Virginia when their region is down: [eu-media]
  Let people look up a link that someone typed during yesterday's meeting: [chat-retention]
  See whether we survive ten thousand fake callers at once: [load-tests]
  Can a user ring an ambulance from inside a meeting?: [emergency]
  Move the blur that hides messy bedrooms onto our GPUs in the cloud: [blur-local]
near:
  - Add a thumbs-up emoji reaction
  - Translate the pricing page into Japanese
  - Fix the rounding of tax on annual invoices
  - Upgrade the linter in the frontend repository
  - Give the whiteboard an undo button
far:
  - Glaze and fire a batch of stoneware mugs
  - Reshoe a horse with a cracked hoof
  - Fit a new clutch to a delivery van
  - Arrange lilies for a funeral wreath
  - Thatch the ridge of a cottage
