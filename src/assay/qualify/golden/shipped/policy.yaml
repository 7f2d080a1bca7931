# An invented source. Its claims are model-labelled.
name: supplier-payments-policy.md
text: |
  # Supplier payments policy

  Few people join a company for the paperwork, so we appreciate your patience.

  ## Invoices

  The finance team pays suppliers every second Wednesday. It does not pay an
  invoice that lacks a purchase order number. Invoices above **€7,500** need
  the controller's approval, and those above **€40,000** also need the finance
  director's signature.

  ## Bank details

  When a supplier changes its bank details, a clerk must confirm the change
  by telephone. Call records are stored in the Tallyloft ledger and are kept
  for eight years.

  Unsure about any of this? The finance FAQ is a good place to start.
claims:
  - statement: The finance team pays suppliers every second Wednesday.
    quote: "The finance team pays suppliers every second Wednesday"
  - statement: The finance team does not pay an invoice that lacks a purchase order number.
    quote: "It does not pay an\ninvoice that lacks a purchase order number"
  - statement: Invoices above €7,500 need the controller's approval.
    quote: "Invoices above **€7,500** need\nthe controller's approval"
  - statement: Invoices above €40,000 also need the finance director's signature.
    quote: "those above **€40,000** also need the finance\ndirector's signature"
  - statement: When a supplier changes its bank details, a clerk must confirm the change by telephone.
    quote: "When a supplier changes its bank details, a clerk must confirm the change\nby telephone"
  - statement: Call records are stored in the Tallyloft ledger.
    quote: "Call records are stored in the Tallyloft ledger"
  - statement: Call records are kept for eight years.
    quote: "are kept\nfor eight years"
