"""One page that holds a run, and needs nothing but a browser."""
