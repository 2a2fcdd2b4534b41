"""Checkpoints of specs with keys and collections."""
from checkpoint_harness import CHECKPOINT, CheckpointTest, line, outcomes

DESK = """key id: int;
var queue: list<int>;
var tags: set<string>;
message ask(id, labels: set<string>, urgent?: bool, level = 1 or 2)
  where not any t in tags { t in labels } do for t in labels { tags += t }, queue += id;
message answer(id) where id == first(queue) do pop_first(queue);
message note(id);
constraint note after ask;
deadline answer within 10s after ask;
main = each id { ask : answer | note? };
"""


def ask(number, *labels, time=0):
    return line("ask", id=number, labels=list(labels), level=1, time=time)


class Collections(CheckpointTest):
    def test_a_run_in_parts_gives_the_same_findings(self):
        parts = [ask(2, "a") + ask(1, "b", "c", time=1),
                 ask(3, "c", time=2) + line("note", id=3, time=2) + line("answer", id=1, time=3),
                 line("answer", id=2, time=4) + line("note", id=2, time=4) + ask(2, time=5),
                 line("answer", id=1, time=20)]
        run = self.assert_resumes(self.write("spec.gt", DESK), parts)
        self.assertEqual(outcomes(run.findings),
                         "condition locked condition unexpected deadline summary")

    def test_alternatives_keep_their_own_collections(self):
        spec = self.write("spec.gt", """var s: set<int>; var l: list<int>;
            message keep = put(n: int) do s += n; message queue = put(n: int) do l += n;
            message count(n: int) where size(s) == n; message next(n: int) where first(l) == n;
            main = (keep + queue + count + next)*;""")
        parts = [line("put", n=1) + line("put", n=2), line("count", n=1),
                 line("next", n=2) + line("next", n=1)]
        self.assertEqual(outcomes(self.assert_resumes(spec, parts).findings), "condition summary")

    def test_a_spec_that_differs_is_refused(self):
        self.resume(self.write("spec.gt", DESK), self.write("log", ask(1, "a")))
        good = self.checkpoint()
        for old, new in (("key id: int", "key id: int; var spare: set<int>"),
                         ("tags: set", "tags: list"), ("labels: set", "labels: list"),
                         ("urgent?", "urgent"), ("1 or 2", "1 or 3"),
                         ("first(queue) do", "last(queue) do"),
                         ("pop_first", "pop_last"), ("tags += t", "tags -= t"), ("any t", "all t"),
                         ("note?", "note*"), ("after ask;\nd", "after answer;\nd"),
                         ("10s", "level * 10s")):
            with self.subTest(old=old, new=new):
                self.assert_refused("changed", self.write("spec.gt", DESK.replace(old, new)), "log")
        self.write(CHECKPOINT, good)
        renamed = DESK.replace("t in labels { tags += t }", "x in labels {\n tags += x }")
        run = self.resume(self.write("spec.gt", renamed), self.append("log", ask(2, "a")))
        self.assertEqual(outcomes(run.findings), "condition incomplete summary", run.stderr)
