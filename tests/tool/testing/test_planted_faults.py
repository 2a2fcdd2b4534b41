"""`gtc test` passes the sample shop, and finds each fault that is planted in it."""
from testing_harness import PYTHON, SAMPLES, TesterTest, labels

SHOP = (SAMPLES / "shop.py").read_text(encoding="utf-8")
HELD = "welcome login granted reserve held"
# An order may exceed the stock only because of an earlier one, and shortening keeps the values.
TOO_MANY = "welcome login granted( reserve held)? reserve"
# The text of the server, what replaces it, and the reason and the shortened run of the failure.
FAULTS = [
    ('password == "sesame"', "True", "violation", "welcome login granted"),
    ("self.failures < 3 else", "self.failures <= 3 else", "violation",
     "welcome" + " login denied" * 3),
    ("if items > self.stock:", "if False:", "violation", TOO_MANY + " held"),
    ("left=self.stock)", "left=self.stock + items)", "violation", HELD),
    ('say("sold_out", id=order)', 'say("sold_out", id=order + 1)', "violation",
     TOO_MANY + " sold_out"),
    ('say("released", id=order)', 'say("released", id=order); say("released", id=order)',
     "violation", HELD + " release released released"),
    ("self.stock += self.reserved.pop(order)", "self.reserved.pop(order)", "violation",
     f"{HELD}( reserve held)? release released reserve (held|sold_out)"),
    ("self.stock += self.reserved.pop(order)", "sys.exit(70)", "exit", HELD + " release"),
    ('say("bye")', "pass", "exit", "welcome login granted quit"),
    ("self.failures += 1", 'self.failures += 1; print("bad password")', "malformed",
     "welcome login"),
    ('say("sold", id=order, items=self.reserved.pop(order))', "pass", "deadline", HELD + " buy"),
]


class PlantedFaults(TesterTest):
    def shop(self, text, *args, status, checkout="1h"):
        command = (*PYTHON, self.write("shop.py", text))
        return self.run_test(SAMPLES / "shop.gt", command, "--speaks=turns",
                             f"-DCheckout={checkout}", *args, status=status)

    def test_the_shop_is_right(self):
        report = self.shop(SHOP, "--random=3", "--faults", "--refusal=error", status=0)
        self.assertEqual(len(report["coverage"]["taken"]), report["coverage"]["transitions"])
        self.assertGreater(report["summary"]["faults"], 10)

    def test_each_fault_is_found(self):
        for right, wrong, reason, run in FAULTS:
            with self.subTest(wrong):
                self.assertEqual(SHOP.count(right), 1)
                checkout = "50ms" if reason == "deadline" else "1h"
                failure = self.shop(SHOP.replace(right, wrong), "--random=50", status=1,
                                    checkout=checkout)["failure"]
                self.assertEqual(failure["reason"], reason)
                self.assertRegex(labels(failure), f"^{run}$")

    def test_the_seed_repeats_a_failure(self):
        faulty = SHOP.replace(*FAULTS[6][:2])
        reports = [self.shop(faulty, "--random=50", "--seed=5", status=1)
                   for _ in range(2)]
        for report in reports:
            for event in report["failure"]["run"]:
                del event["time"]
        self.assertEqual(reports[0], reports[1])
        self.assertGreater(reports[0]["failure"]["unshortened_events"], 9)

    def test_only_illegal_events_find_these(self):
        for right, wrong, reason in [
                ("case _ if not self.is_logged_in:", "case _ if False:", "violation"),
                ('"buy", "id": order} if order in self.reserved:', '"buy", "id": order}:', "exit")]:
            faulty = SHOP.replace(right, wrong)
            self.shop(faulty, status=0)
            failure = self.shop(faulty, "--faults", "--refusal=error", status=1)["failure"]
            self.assertEqual(failure["reason"], reason)
            self.assertEqual(sum("@fault" in each for each in failure["run"]), 1)
