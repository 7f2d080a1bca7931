# Model-labelled, blind. An invented boatyard that lifts, stores and repairs yachts.
pages:
  wind-limit: [No lifting in wind above 20 knots, "The hoist and the crane stay parked until the anemometer has read lower for half an hour."]
  washdown: [Hulls are pressure-washed only on the bunded pad, "Antifouling runoff must pass through the filter and never reach the harbour."]
  hot-work: [Hot work needs a permit and a fire watch, "Someone stays with an extinguisher for an hour after the last spark."]
  props: [Only yard staff move props and cradle pads, "Owners ask at the office, and a second support goes in before the first comes out."]
  estimate: [Overruns above ten percent need written approval, "Work stops until the owner has agreed to the revised estimate."]
  pay-first: [No launch until the account is settled, "A vessel stays ashore while any invoice is outstanding."]
  liveaboard: [Nobody sleeps aboard on the hardstanding, "The gates lock at nine and our insurance excludes overnight occupation."]
  seacocks: [Check every through-hull before the slings come off, "The vessel hangs afloat for ten minutes while one person inspects the bilge."]
  resin-temp: [No laminating below 12 degrees, "Epoxy and polyester cure badly in the cold, so such jobs move to the heated shed."]
  sails-off: [Furling sails come off before storage ashore, "A headsail that unrolls in a gale can topple a whole row."]
  contractors: [Outside contractors show insurance before starting, "We keep a copy of liability cover for at least three million."]
  gas: [LPG systems are left to a registered engineer, "Our own staff may close the cylinder valve and do nothing more."]
  tanks: [Confined spaces are never entered alone, "Test the air first and post a second person at the hatch."]
  flares: [We do not accept expired pyrotechnics, "Owners must return them to a licensed disposal point, never to our skips."]
  fasteners: [Only bronze or A4 stainless below the waterline, "Brass and plated fasteners corrode within a season in salt water."]
tasks:
  It is blowing a gale but the customer wants his ketch hauled out today: [wind-limit]
  Blast the weed off that sloop where she stands by the slip: [washdown]
  Weld a new bracket on the trawler just before going home: [hot-work]
  A customer wants to shift a stand himself to paint the patch behind it: [props]
  The rot goes further than we quoted for and will double the bill: [estimate]
  He wants to go back in the water on Friday and pay us next month: [pay-first]
  A couple ask to stay in their cabin for the weekend while she is up on blocks: [liveaboard]
  She has just been lowered in, can the hoist go straight to the next job?: [seacocks]
  Patch the fibreglass rudder outdoors on a frosty morning: [resin-temp]
  Can she be laid up for winter with the genoa still on the forestay?: [sails-off]
  An owner is bringing in his own electrician tomorrow: [contractors]
  Replace the perished propane hose to the galley cooker: [gas]
  Crawl into the barge's ballast tank to scrape the rust: [tanks]
  Someone wants to leave a box of out-of-date distress flares with us: [flares]
  Which screws should I buy for fixing the keel band?: [fasteners]
near:
  - Order vinyl lettering for a new name on the transom
  - Choose a fabric for the saloon cushions
  - Book a stall at the spring boat show
  - Splice an eye in a mooring line
  - Update the chartplotter's maps
far:
  - Mark thirty essays on the French Revolution
  - Add pagination to a REST endpoint
  - Cut and colour a client's hair
  - Rehearse the second act with the understudies
  - Graft new varieties onto the vineyard's rootstock
