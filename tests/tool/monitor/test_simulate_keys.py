"""gtc simulate on specs with keys, collections, arrays and `now`."""
import json

from harness import ToolTest

REQUESTS = """key id; key worker: role; roles boss;
message ask(id) from worker to boss; message check(id) from boss to worker;
message answer(id) from boss to worker; message bye from boss;
timeout late = 5s after check; deadline answer within 20s after ask;
constraint answer after check;
main = each worker { each id { (ask : (check : late? | answer))* } } . bye;
"""
COLLECTIONS = """roles house;
var buyers: set<string>; var proposed: set<(string, string)>; var owed: list<int>;
message join to house where sender != "" and sender not in buyers do buyers += sender;
message price from house where size(buyers) > 1 and receivers == buyers;
message propose(task: string) do proposed += (sender, task);
message accept(task: string) where (receiver, task) in proposed do proposed -= (receiver, task);
message owe(n: int) where n % 7 == 3 and all m in owed { m < n } do owed += n;
message repay(n: int) where 3 * n + 1 == 3 * first(owed) + 1 do pop_first(owed);
message tag(tags: set<string>, pad?: int) where size(tags) == 5 and (not has(pad) or pad > 99);
main = (join + price + propose + accept + owe + repay + tag)* .
  [size(owed) == 0 and size(proposed) == 0];
"""
LEASES = """key id: int; var tried: list<float>;
message lease(id, until: float) where until > now + 10 and count t in tried { now - t <= 1min } < 2
  do tried += now;
message renew(id); deadline renew within 1h after lease;
main = each id { (lease : renew?)* };
"""


class SimulateKeys(ToolTest):
    def simulate(self, spec, *args, **options):
        return self.gtc("simulate", self.write("spec.gt", spec), *args, **options)

    def replay(self, spec, *args):
        """The records of a random log, in which the monitor must refuse just the planted faults."""
        done = self.simulate(spec, "--fault", *args)
        self.assertEqual(done.stderr, "")
        records = [json.loads(line) for line in done.stdout.splitlines()]
        *findings, _ = self.monitor(spec, done.stdout, "--require-end", status=1)
        self.assertEqual([(each["line"], each.get("reason")) for each in findings],
                         [(line, each["@fault"]) for line, each in enumerate(records, 1)
                          if "@fault" in each])
        return [each for each in records if "@fault" not in each]

    def test_keys_of_every_type_are_in_flight(self):
        records = self.replay(REQUESTS, "--random", "6")
        self.assertEqual({type(each["id"]) for each in records if "id" in each}, {int, str})
        self.assertGreater(len({each["from"] for each in records}), 3)
        in_flight, most = 0, 0
        for each in records:
            in_flight += {"ask": 1, "answer": -1}.get(each["label"], 0)
            most = max(most, in_flight)
        self.assertGreater(most, 2)

    def test_conditions_on_collections_are_met(self):
        records = self.replay(COLLECTIONS, "--random", "4", "--length", "40")
        self.assertEqual({each["label"] for each in records},
                         {"join", "price", "propose", "accept", "owe", "repay", "tag"})

    def test_it_waits_for_a_condition_on_the_time(self):
        records = self.replay(LEASES, "--random", "3", "--length", "10")
        self.assertGreater(sum(each["label"] == "lease" for each in records), 6)

    def test_a_wait_is_no_longer_than_it_needs_to_be(self):
        done = self.simulate("var tried: list<float>; main = attempt*; message attempt where"
                             " count t in tried { now - t <= 1min } < 2 do tried += now;",
                             "--random", "20")
        times = [json.loads(line)["time"] for line in done.stdout.splitlines()]
        self.assertLess(max(times) - min(times), 86400)

    def test_it_says_when_it_gives_up(self):
        endless = "var s: set<int>; message a(x: int) do s += x; main = a* . [size(s) < 0];"
        self.assertIn("in 1 conversation, no way to an end was found",
                      self.simulate(endless, "--random", "1", "--length", "2").stderr)
        wide = "message a(l: list<int>) where size(l) == 100; main = a?;"
        self.assertIn("gave up", self.simulate(wide, "--random", "1").stderr)
        self.assertIn("gave up", self.simulate(wide, stdin="a\n", status=1).stdout)

    def test_by_hand(self):
        output = self.simulate(REQUESTS, status=1, stdin=(
            'ask worker=north id=7\nask worker=north id="7"\ncheck id=7\nanswer id="7"\n'
            "check worker=south\nwait 6s\nbye\nlog\n")).stdout
        for line in ['2) check(id) from boss to worker; for (worker "north" and id 7)\n',
                     '\nfor id "7" and worker "north", answer waits for check\n',
                     'locked: for worker "north" and id 7, answer waits for check\n',
                     'check cannot come: no exchange with that worker and id is open',
                     'late for id 7 and worker "north"',
                     'bye cannot come while (worker "north" and id "7") and (worker',
                     '"from":"north","to":"boss","id":"7"}']:
            self.assertIn(line, output)
        output = self.simulate(COLLECTIONS, status=1, stdin=(
            "join sender=a\njoin sender=b\nprice receivers=a\nprice receivers=[b,a]\nowe n=10\n"
            "repay\ntag pad=\n")).stdout
        for line in ['values: buyers = {"a", "b"}, proposed = {}, owed = [10]\n',
                     '"b" is in buyers and not in receivers', "repay(n = 10)", "tag(tags = ["]:
            self.assertIn(line, output)
