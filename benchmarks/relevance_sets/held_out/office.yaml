# Model-labelled, and written before any tuning. An office's policies.
pages:
  flights: Trips under six hours are flown in economy
  receipts: Expenses are reimbursed only with a receipt, within 30 days
  gifts: Gifts from vendors worth over 50 euros must be declined
  abroad: Working from another country needs approval from HR, for tax reasons
  leave: At most five vacation days carry over into the next year
  press: Only the communications team speaks to journalists
  contracts: Only a director may sign a contract
  laptop: A lost or stolen device is reported to IT within an hour
  interviews: Candidates are never asked about pregnancy, religion or age
  visitors: Guests sign in at reception and are escorted at all times
tasks:
  Book a business class seat from Paris to Rome: [flights]
  Claim back a taxi fare from last spring: [receipts]
  A supplier has offered me tickets to the cup final: [gifts]
  Spend March working remotely from Bali: [abroad]
  I have twelve days of holiday left in December: [leave]
  A reporter wants a comment on the layoffs: [press]
  Accept the terms of the new CRM agreement: [contracts]
  I left my MacBook on the train: [laptop]
  Prepare questions for tomorrow's job applicant: [interviews]
  Show my friend around the building: [visitors]
near:
  - Fix the paper jam in the printer
  - Make slides for the quarterly review
  - Choose a name for the team's newsletter
  - Descale the coffee machine
far:
  - Implement a red-black tree
  - Why is the sky blue?
  - Grow tomatoes on a balcony
  - Tune a violin
