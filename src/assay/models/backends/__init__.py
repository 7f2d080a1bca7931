"""One backend for each kind of server."""
