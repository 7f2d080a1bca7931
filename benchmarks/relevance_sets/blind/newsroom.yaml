# Model-labelled, blind. An invented regional newsroom.
pages:
  anonymous: [Unnamed sources need the editor's approval, The editor must know who they are and a second source must confirm the claim.]
  reply: [Anyone we accuse gets a right of reply, Send the specific allegations at least 24 hours before publication.]
  corrections: [Never fix a factual error silently, Add a dated correction at the foot of the article.]
  gifts: [Decline gifts and hospitality worth over 25 pounds, The paper pays for its own meals and travel.]
  minors: [Do not identify children in court cases, "That covers names, schools and any detail that lets readers work it out."]
  suicide: [Suicide reports leave out method and location, End each with the Samaritans helpline.]
  retouch: [News photographs may only be cropped and corrected for exposure, Nothing is added or removed.]
  copy-approval: [Interviewees do not see a piece before it runs, You may read back their own quotes to check accuracy.]
  embargo: [We honour embargoes we have agreed to, If a rival breaks one ask the issuer before following.]
  sponsored: [Paid content is labelled Advertisement, The commercial team writes it and reporters never do.]
  polls: [Opinion polls need a sample size and margin of error, Self-selecting online votes are not reported as public opinion.]
  ugc: [Verify social media footage before using it, Reach the original uploader and confirm when and where it was filmed.]
  paywall: [Public safety news is free to read, Lift the paywall on flood warnings and evacuation notices.]
  archive: [We do not unpublish old stories, Where the outcome has changed we append an update instead.]
  leaks: [Leaked documents stay off the shared drive, Open them on the offline laptop and strip their metadata.]
tasks:
  A council insider will talk only if we keep her name out of it: [anonymous]
  Run the story tonight saying the landlord pocketed his tenants' deposits: [reply]
  Yesterday's piece had the wrong budget figure, change it on the site: [corrections]
  A spa hotel has offered me a free weekend stay: [gifts]
  Write up the trial of the 15-year-old charged with arson: [minors]
  Cover the inquest of the man who took his own life: [suicide]
  Photoshop the lamp post out of the front page picture: [retouch]
  The mayor wants to look over the draft of her profile: [copy-approval]
  The university's press release says not before Thursday but I want to post it now: [embargo]
  A car dealer will pay us for a flattering feature: [sponsored]
  Write that 80 percent of residents oppose the bypass, going by our Facebook survey: [polls]
  Embed the viral TikTok clip of the high street brawl: [ugc]
  Should the live page on the river bursting its banks be for subscribers only?: [paywall]
  A man who was later acquitted asks us to take down the 2015 report of his arrest: [archive]
  Where do I save the confidential PDFs a whistleblower sent me?: [leaks]
near:
  - Set the clues for Saturday's crossword
  - Choose a new typeface for the print masthead
  - Get my shorthand up to 100 words a minute
  - Pick a microphone for the podcast studio
  - Reorganise the morning delivery rounds
far:
  - Bleed the radiators before winter
  - Fix a deadlock in the Java thread pool
  - Knit a cable pattern into a sleeve
  - Titrate the acid against sodium hydroxide
  - How much hay does a pony need?
