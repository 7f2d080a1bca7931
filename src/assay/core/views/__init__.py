"""Tables and findings, described once for any format to draw."""
