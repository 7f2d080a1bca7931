# Model-labelled. A restaurant's rules: no software at all.
pages:
  allergens: [Dishes with nuts are prepared at the separate station, Use the purple boards and knives.]
  poultry: Poultry is cooked to 74 degrees at the core
  cooling: Leftovers are cooled within two hours and thrown away after three days
  sick: Staff with vomiting or diarrhoea stay home for 48 hours
  age: Ask for ID before serving alcohol to anyone who looks under 25
  tips: Gratuities are pooled and shared by hours worked
  deposit: Parties of eight or more pay a deposit when they book
  oil: Used frying oil goes to the recycler, never down the drain
  cash: Two people count the till at closing
  suppliers: Fish is bought only from MSC-certified suppliers
  reviews: Only the manager replies to online reviews
  dogs: Only assistance animals may enter the dining room
tasks:
  Make the pesto for a guest with a cashew allergy: [allergens]
  Check whether the roast chicken is done: [poultry]
  Can we serve Monday's stew on Saturday?: [cooling]
  The dishwasher has a stomach bug but wants to come in: [sick]
  A teenager is ordering a beer: [age]
  A waiter wants to keep the 50 euro tip from table six: [tips]
  Take a reservation for a birthday dinner of fourteen: [deposit]
  Empty the deep fryer: [oil]
  Cash up alone tonight: [cash]
  Order salmon from a cheaper wholesaler: [suppliers]
  Answer the one-star complaint on TripAdvisor: [reviews]
  A customer wants to bring her poodle inside: [dogs]
near:
  - Design a new font for the menu
  - Replace the light bulb in the cellar
  - Pick a playlist for the evening
  - Fold the napkins into swans
  - Invent a dessert with rhubarb
far:
  - Migrate the database to Postgres 17
  - Fix the flaky unit test
  - Change a bicycle tyre
  - Summarize the French Revolution
  - Add pagination to the API
