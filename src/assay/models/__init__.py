"""The one seam to models: a request in, a proven reply or a named fault out."""
