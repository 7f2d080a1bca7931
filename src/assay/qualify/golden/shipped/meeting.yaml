# An invented source. Its claims are model-labelled.
name: booking-desk-meeting.txt
text: |
  Clinic booking desk - weekly catch-up

  Practice manager: Morning all, shall we get going?

  Lead receptionist: The phone lines open at 07:45 on weekdays. We hold back
  twelve slots a day for urgent cases.

  Nurse: A new-patient appointment takes 25 minutes. Blood tests can't be
  booked after 14:00, and the sample courier collects at 14:30.

  Lead receptionist: Well, I'm glad somebody finally said it.

  Practice manager: If a patient misses three appointments in a year, the desk
  turns off their online booking.

  IT support: The reminder system texts patients 48 hours before a visit.

  Practice manager: Lovely, let's leave it there.
claims:
  - statement: The clinic's phone lines open at 07:45 on weekdays.
    quote: "The phone lines open at 07:45 on weekdays"
  - statement: The booking desk holds back twelve slots a day for urgent cases.
    quote: "We hold back\ntwelve slots a day for urgent cases"
  - statement: A new-patient appointment takes 25 minutes.
    quote: "A new-patient appointment takes 25 minutes"
  - statement: Blood tests can't be booked after 14:00.
    quote: "Blood tests can't be\nbooked after 14:00"
  - statement: The sample courier collects at 14:30.
    quote: "the sample courier collects at 14:30"
  - statement: If a patient misses three appointments in a year, the booking desk turns off their online booking.
    quote: "If a patient misses three appointments in a year, the desk\nturns off their online booking"
  - statement: The reminder system texts patients 48 hours before a visit.
    quote: "The reminder system texts patients 48 hours before a visit"
