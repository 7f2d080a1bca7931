# An invented source. Its claims are model-labelled.
name: sorter-stoppage-review.md
text: |
  # Incident review: warehouse sorter stoppage

  Nobody enjoys a night like that one, and the late shift deserves our thanks.

  ## What happened

  The parcel sorter stopped for 107 minutes on 9 February. The stoppage was
  caused by loose shrink wrap covering the photo-eye on chute 12. It delayed
  3,400 parcels and cost £8,200 in carrier penalties.

  The jam alarm does not sound when the sorter is in manual mode. Could we
  have worked that out sooner?

  ## What changed

  - Operators now wipe every photo-eye at the start of each shift, and
    maintenance keeps four spare sensors in the dock office.
  - If the sorter is down for more than 20 minutes, the shift lead must open
    the hand-sort lane.
claims:
  - statement: The parcel sorter stopped for 107 minutes on 9 February.
    quote: "The parcel sorter stopped for 107 minutes on 9 February"
  - statement: The sorter stoppage was caused by loose shrink wrap covering the photo-eye on chute 12.
    quote: "The stoppage was\ncaused by loose shrink wrap covering the photo-eye on chute 12"
  - statement: The sorter stoppage delayed 3,400 parcels.
    quote: "It delayed\n3,400 parcels"
  - statement: The sorter stoppage cost £8,200 in carrier penalties.
    quote: "cost £8,200 in carrier penalties"
  - statement: The jam alarm does not sound when the sorter is in manual mode.
    quote: "The jam alarm does not sound when the sorter is in manual mode"
  - statement: Operators now wipe every photo-eye at the start of each shift.
    quote: "Operators now wipe every photo-eye at the start of each shift"
  - statement: Maintenance keeps four spare sensors in the dock office.
    quote: "maintenance keeps four spare sensors in the dock office"
  - statement: If the sorter is down for more than 20 minutes, the shift lead must open the hand-sort lane.
    quote: "If the sorter is down for more than 20 minutes, the shift lead must open\n  the hand-sort lane"
