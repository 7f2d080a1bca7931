import unittest

from slug import slugify


class Slugify(unittest.TestCase):
    def test_words(self):
        self.assertEqual(slugify("Hello World"), "hello-world")

    def test_runs_of_punctuation(self):
        self.assertEqual(slugify("Tea, milk & 2 sugars"), "tea-milk-2-sugars")

    def test_ends(self):
        self.assertEqual(slugify("  Ready?  "), "ready")

    def test_nothing_left(self):
        self.assertEqual(slugify("?!"), "")
