"""What the endpoint leaves in a sample's evidence."""

CALLS = "calls"  # Of an observed program: how many it made to the model.
ASKED = "asked"  # Of a served call: the request as it came, if a case can be made of it.
