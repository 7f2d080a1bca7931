"""The files of a knowledge folder. They are read here because privacy, too, rests on them."""
