import unittest

from batching import batches


class Batches(unittest.TestCase):
    def test_even(self):
        self.assertEqual(batches([1, 2, 3, 4], 2), [[1, 2], [3, 4]])

    def test_the_last_is_shorter(self):
        self.assertEqual(batches(["a", "b", "c"], 2), [["a", "b"], ["c"]])

    def test_no_items(self):
        self.assertEqual(batches([], 3), [])

    def test_a_size_below_one(self):
        with self.assertRaises(ValueError):
            batches([1], -1)
