# Model-labelled, blind. An invented mobile game studio.
pages:
  save-format: [Save files only ever gain fields, Renaming one in 2.3 wiped the progress of everyone who upgraded.]
  frame-alloc: [No allocations in the per-frame update loop, Garbage collection pauses cause visible stutter. Take objects from a pool.]
  receipts: [Purchases are validated on our server, The client never grants gems on the strength of a store receipt alone.]
  odds: [Loot box odds are shown before purchase, Both stores require the probability of each reward to be published.]
  textures: [Textures are ASTC and at most 2048 pixels wide, Larger ones run older phones out of memory.]
  child-ads: [No personalised ads for players under 13, The age gate must be answered before the advertising SDK starts.]
  clock: [Never trust the device clock, Timers and daily rewards use server time.]
  lfs: [Binary art goes in Git LFS, Lock a Photoshop or Blender file before editing because they cannot be merged.]
  rollout: [Releases go to five percent of players first, Widen after 48 hours if crash-free sessions stay above 99.5 percent.]
  push: [At most one push notification a day, None are sent between 9 pm and 9 am local time.]
  colour: [Colour is never the only signal, Each tile and team also has its own shape for colour-blind players.]
  music: [Only commissioned music goes in the game, A royalty-free track got our streamers copyright strikes.]
  balance: [Balance numbers live in remote config, "Designers tune damage, prices and health without a new build."]
  engine: [We stay on the Unity LTS version until after launch, The last mid-project engine upgrade cost three weeks of shader repairs.]
  chat: [No free-text chat between players, We cannot staff moderation so we offer preset phrases and emotes.]
tasks:
  Rename coins to gold in the stored player data: [save-format]
  Spawn a new bullet object every tick while the trigger is held: [frame-alloc]
  Credit the currency pack once Google Play says the payment went through: [receipts]
  Design the shop screen for a mystery chest with random prizes: [odds]
  Import the 4K background the artist just delivered: [textures]
  Initialise AdMob as soon as the app opens: [child-ads]
  Refill one life every thirty minutes, even while the app is closed: [clock]
  Commit the updated PSD for the title screen: [lfs]
  Version 3.1 passed review, publish it to everybody: [rollout]
  Remind lapsed users morning and evening that their crops are ready: [push]
  Mark enemies red and allies green on the minimap: [colour]
  Find a free soundtrack online for the boss fight: [music]
  The archer is too strong, nerf her attack: [balance]
  Move the project to the newest Unity beta for its lighting: [engine]
  Let guild members type messages to each other: [chat]
near:
  - Fix the pathfinding so that goblins stop walking into walls
  - Add support for Bluetooth gamepads
  - Write the backstory of the desert kingdom
  - Smooth the camera as it follows a jump
  - Blend the walk animation into the run
far:
  - Descale the office coffee machine
  - Renew my passport before the holiday
  - When should apple trees be pruned?
  - Calculate the load on a steel roof beam
  - Draft a tenancy agreement for the flat
