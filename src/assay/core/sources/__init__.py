"""Documents and exports as the text that a knowledge base captures."""
