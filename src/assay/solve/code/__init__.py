"""Writing one Python file that the user's tests accept."""
