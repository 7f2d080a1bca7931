# An invented source. Its claims are model-labelled.
name: berth-holds.rst
text: |
  Berth holds
  ===========

  Now we come to the interesting part of the Moorline API, so settle in.

  .. http:post:: /v3/holds

     This endpoint places a temporary hold on a marina berth. It requires the
     ``berths:write`` scope and accepts at most 25 requests per minute.

     The ``length_cm`` field must be an integer. If the berth is already
     taken, the endpoint returns ``409 Conflict``.

  .. note::

     A hold expires after 12 minutes and cannot be extended.

  Readers who would rather see code than prose may like to skip ahead to
  :doc:`walkthrough`.
claims:
  - statement: POST /v3/holds places a temporary hold on a marina berth.
    quote: "This endpoint places a temporary hold on a marina berth"
  - statement: POST /v3/holds requires the berths:write scope.
    quote: "It requires the\n   ``berths:write`` scope"
  - statement: POST /v3/holds accepts at most 25 requests per minute.
    quote: "accepts at most 25 requests per minute"
  - statement: The length_cm field of POST /v3/holds must be an integer.
    quote: "The ``length_cm`` field must be an integer"
  - statement: If the berth is already taken, POST /v3/holds returns 409 Conflict.
    quote: "If the berth is already\n   taken, the endpoint returns ``409 Conflict``"
  - statement: A berth hold expires after 12 minutes.
    quote: "A hold expires after 12 minutes"
  - statement: A berth hold cannot be extended.
    quote: "cannot be extended"
