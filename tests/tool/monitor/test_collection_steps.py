"""How `gtc monitor` steps a spec with collections, in the cases that random specs seldom reach."""
from harness import ToolTest, json_lines

HUGE = 2 ** 62


def events(*pairs):
    return json_lines(*({"label": label, "n": n} for label, n in pairs))


class Steps(ToolTest):
    def test_an_overflow_in_a_quantifier_does_not_depend_on_the_order_of_insertion(self):
        spec = """var s: set<int>;
            message put(n: int) do s += n;
            message half(n: int) where any x in s { 4 * x == n };
            main = (put + half)*;"""
        for first, second in (1, HUGE), (HUGE, 1):
            log = events(("put", first), ("put", second), ("half", 4), ("half", 8))
            self.assertEqual(self.reasons(spec, log, status=None),
                             "accepted accepted accepted overflow")

    def test_a_searched_value_overflows_only_if_the_condition_comes_to_it(self):
        spec = """var s: set<(int, int)>;
            message put(n: int) do s += (n, n);
            message none(n: int) where not any (a, b) in s { b < 0 and a == 4 * n };
            main = (put + none)*;"""
        self.assertEqual(self.reasons(spec, events(("put", 1), ("none", HUGE))),
                         "accepted accepted")

    def test_readings_that_come_to_equal_collections_are_merged(self):
        """Otherwise each `put` would double them, until the verdict was `overflow`."""
        spec = """var s: set<int>;
            message up = put(n: int) do s += n, s += 0 - n;
            message down = put(n: int) do s += 0 - n, s += n;
            message count(n: int) where size(s) == n;
            main = (up + down)* : count;"""
        log = events(*(("put", n) for n in range(1, 31)), ("count", 60))
        self.assertEqual(set(self.reasons(spec, log).split()), {"accepted"})

    def test_readings_whose_lists_differ_only_in_order_stay_apart(self):
        spec = """var l: list<int>;
            message up = put(n: int) do l += n, l += 0 - n;
            message down = put(n: int) do l += 0 - n, l += n;
            message take(n: int) where first(l) == n do pop_first(l);
            main = (up + down + take)*;"""
        log = events(("put", 1), ("put", 2), *(("take", n) for n in (-1, -1, 1, 2, -2)))
        self.assertEqual(self.reasons(spec, log, status=1),
                         "accepted accepted accepted condition accepted accepted accepted")

    def test_a_string_outlives_the_change_that_removes_it(self):
        spec = """var l: list<string>; var done: set<string>; var latest: string = "";
            message put(n: string) do l += n;
            message take do latest = first(l), pop_first(l), done += first(l);
            message was(n: string) where latest == n and n in done;
            main = (put + take + was)*;"""
        names = [letter * 600 for letter in "abc"]
        log = events(*(("put", name) for name in names),
                     *((label, name) for name in names for label in ("take", "was")))
        self.assertEqual(set(self.reasons(spec, log).split()), {"accepted"})

    def test_each_slice_has_collections_of_its_own(self):
        spec = """var s: set<int>;
            message put(n: int) do s += n; message has(n: int) where n in s;
            main = put : has*;"""
        log = json_lines({"label": "put", "id": "a", "n": 1}, {"label": "put", "id": "b", "n": 2},
                         *({"label": "has", "id": key, "n": 1} for key in "ab"))
        for options in (), ("--reuse-keys",):
            self.assertEqual(self.reasons(spec, log, "--each", "id", *options, status=1),
                             "accepted accepted accepted condition")
