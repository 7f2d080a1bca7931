# An invented source. Its claims are model-labelled.
name: proofer-support-reply.txt
text: |
  From: support@example.com
  To: bakery@example.com
  Subject: Re: Proofing cabinet showing E17

  Hello, and sorry to hear your morning got off to such a bad start.

  On the Crumbvault P4, error E17 means the water tank is empty. The tank
  holds 3.5 litres and needs descaling every six weeks. Holding the Mode
  button for eight seconds clears the error.

  The cabinet will not heat while its door is open. Its warranty lasts 30
  months, but it doesn't cover limescale damage.

  Would you let me know how you get on? Fingers crossed for tomorrow's bake.

  Kind regards,
  Customer Support
claims:
  - statement: On the Crumbvault P4, error E17 means the water tank is empty.
    quote: "On the Crumbvault P4, error E17 means the water tank is empty"
  - statement: The Crumbvault P4's water tank holds 3.5 litres.
    quote: "The tank\nholds 3.5 litres"
  - statement: The Crumbvault P4's water tank needs descaling every six weeks.
    quote: "needs descaling every six weeks"
  - statement: Holding the Mode button for eight seconds clears error E17 on the Crumbvault P4.
    quote: "Holding the Mode\nbutton for eight seconds clears the error"
  - statement: The Crumbvault P4 will not heat while its door is open.
    quote: "The cabinet will not heat while its door is open"
  - statement: The Crumbvault P4's warranty lasts 30 months.
    quote: "Its warranty lasts 30\nmonths"
  - statement: The Crumbvault P4's warranty doesn't cover limescale damage.
    quote: "it doesn't cover limescale damage"
