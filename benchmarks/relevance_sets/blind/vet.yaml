# Model-labelled, blind. An invented veterinary practice.
pages:
  controlled: [Controlled drugs need two signatures, Every draw of ketamine or methadone is witnessed and entered in the register.]
  fasting: [Dogs and cats fast for eight hours before anaesthesia, Rabbits must never be starved.]
  estimate: [Give a written estimate for work over 300 pounds, Ring the owner before exceeding it by more than a tenth.]
  isolation: [Suspected parvovirus goes straight to isolation, Animals with bloody diarrhoea enter by the side door and never sit in the waiting room.]
  fridge: [Vaccines are kept between 2 and 8 degrees, After any excursion quarantine the stock and ask the manufacturer.]
  repeat: [No repeat prescription without an examination in the last six months, This holds for long-term patients too.]
  photos: [Patient photos are not posted without written consent, An owner once learned of a diagnosis from our social media.]
  xray: [Nobody holds an animal during radiography, Use sedation and sandbags and leave the room.]
  strays: [Scan every stray for a microchip, We contact the registered keeper ourselves and never give their details to the finder.]
  docking: [We do not dock tails or crop ears for appearance, Amputation needs a medical reason.]
  bites: [Staff bitten by a cat see a doctor the same day, Even small punctures get infected. Record it in the accident book.]
  antibiotics: [Fluoroquinolones only after culture and sensitivity testing, They are held in reserve to slow resistance.]
  night: [After 7 pm emergencies go to Riverside Animal Hospital, We have no overnight staff so inpatients are transferred there too.]
  euthanasia: [Euthanasia gets a double appointment in the quiet room, Never ask for payment at the desk that day. Post the invoice a week later.]
  sharps: [Never recap a needle, Drop it with its syringe in the yellow sharps bin.]
tasks:
  I am on my own and need to get some methadone out of the cabinet: [controlled]
  Tell the owner whether her bunny can have breakfast before his operation: [fasting]
  The dental needs four more extractions and will cost far more than we quoted: [estimate]
  An unvaccinated puppy is on its way in, vomiting and passing blood: [isolation]
  The power was off all night, can we still use the boosters in the fridge?: [fridge]
  Mrs Cole wants more thyroid tablets for a cat we last saw a year ago: [repeat]
  Put a picture of the spaniel in his cone on Instagram: [photos]
  Keep the labrador still while we take his hip X-rays: [xray]
  A man has brought in a lost terrier and wants to know who owns it: [strays]
  A breeder asks us to shorten the tails of her Dobermann litter: [docking]
  A tabby just sank its teeth into the nurse's hand: [bites]
  Start enrofloxacin for this bladder infection: [antibiotics]
  Can the dog on a drip stay with us until tomorrow morning?: [night]
  Book a slot to have an old collie put to sleep: [euthanasia]
  Clear away the used syringes after taking bloods: [sharps]
near:
  - Recommend a diet for an overweight beagle
  - How do I trim a parrot's beak?
  - Calibrate the haematology analyser
  - Explain how to prepare a tortoise for hibernation
  - Plan a placement for the visiting vet student
far:
  - Upgrade the Kubernetes cluster
  - Replace the chain on my bicycle
  - Summarise the causes of the French Revolution
  - Tile the bathroom floor in a herringbone pattern
  - Hedge our exposure to the yen
