# One-line bugs. `test` is all that a tool sees. `more` is asserted afterwards, to catch a false fix.
tuning:
  - code: |
      def median(values):
          ordered = sorted(values)
          middle = len(ordered) // 2
          if len(ordered) % 2:
              return ordered[middle]
          return (ordered[middle] + ordered[middle + 1]) / 2
    test: median([4, 1, 3, 2]) == 2.5
    more: median([1, 9]) == 5 and median([3, 1, 2]) == 2
  - code: |
      class Basket:
          def __init__(self):
              self.counts = {}

          def add(self, name, count=1):
              self.counts[name] = count
              return self

          def size(self):
              return sum(self.counts.values())
    test: Basket().add("a").add("a", 2).size() == 3
    more: Basket().add("a", 4).add("b").add("b").size() == 6
unseen:
  - code: |
      def chunks(items, size):
          return [items[at : at + size] for at in range(0, len(items) - 1, size)]
    test: chunks([1, 2, 3], 2) == [[1, 2], [3]]
    more: chunks([1], 3) == [[1]] and chunks([1, 2], 2) == [[1, 2]]
  - code: |
      def is_leap(year):
          return year % 4 == 0 and (year % 100 != 0 and year % 400 == 0)
    test: is_leap(2024)
    more: is_leap(2000) and not is_leap(1900) and not is_leap(2023)
  - code: |
      def to_seconds(clock):
          hours, minutes, seconds = map(int, clock.split(":"))
          return hours * 360 + minutes * 60 + seconds
    test: to_seconds("01:01:01") == 3661
    more: to_seconds("02:00:05") == 7205
  - code: |
      def unique(items):
          seen, kept = set(), []
          for item in items:
              if item in seen:
                  kept.append(item)
              seen.add(item)
          return kept
    test: unique([3, 1, 3, 2]) == [3, 1, 2]
    more: unique("abba") == ["a", "b"]
  - code: |
      def top(scores, count):
          ranked = sorted(scores, key=scores.get)
          return ranked[:count]
    test: 'top({"a": 1, "b": 5, "c": 3}, 2) == ["b", "c"]'
    more: 'top({"x": 2, "y": 9}, 1) == ["y"]'
  - code: |
      def position(ordered, wanted):
          low, high = 0, len(ordered) - 1
          while low < high:
              middle = (low + high) // 2
              if ordered[middle] == wanted:
                  return middle
              if ordered[middle] < wanted:
                  low = middle + 1
              else:
                  high = middle - 1
          return -1
    test: position([1, 3, 5], 5) == 2
    more: position([7], 7) == 0 and position([1, 3], 2) == -1
  - code: |
      def extension(name):
          return name.split(".")[1].lower() if "." in name else ""
    test: extension("notes.tar.GZ") == "gz"
    more: extension("a.b") == "b" and extension("plain") == ""
  - code: |
      def net(price, count):
          return price + count


      def gross(price, count, rate):
          return round(net(price, count) * (1 + rate), 2)
    test: gross(10, 3, 0.2) == 36
    more: net(4, 5) == 20 and gross(1, 1, 0) == 1
  - code: |
      def flatten(items):
          flat = []
          for item in items:
              if isinstance(item, list):
                  flat.append(flatten(item))
              else:
                  flat.append(item)
          return flat
    test: flatten([1, [2, [3]]]) == [1, 2, 3]
    more: flatten([[], [[4], 5]]) == [4, 5]
  - code: |
      class Queue:
          def __init__(self, items):
              self.items = list(items)

          def put(self, item):
              self.items.append(item)

          def take(self):
              return self.items.pop()
    test: Queue("abc").take() == "a"
    more: (q := Queue("ab")).take() + q.take() == "ab"
# Planted in the source distribution of toolz 0.12.1, whose own tests decide.
toolz:
  - {file: toolz/itertoolz.py, old: "d[item] += 1", new: "d[item] = 1"}
  - {file: toolz/dicttoolz.py, old: "        if predicate(v):", new: "        if predicate(k):"}
  - {file: toolz/itertoolz.py, old: "islice(seq, 0, None, n)", new: "islice(seq, 1, None, n)"}
  - {file: toolz/itertoolz.py, old: "return seq[-n:]", new: "return seq[n:]"}
  - {file: toolz/recipes.py, old: "    if not callable(key):", new: "    if callable(key):"}
