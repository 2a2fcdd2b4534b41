"""The checks on `each`, against the checks on a fork of copies that is written out.

CHECK_KEYS_SEED chooses other specs, and CHECK_KEYS_COUNT how many.
"""
import re

from harness import RandomTest

COPIES = (1, 2, 3)
# Each line is about one message of a branch. `@` is where a copy's number goes.
RULES = ("constraint b@ after a@;", "constraint c@ after b@ since a@;", "constraint a@ after x;",
         "constraint b@ after c@ or y;")
EFFECTS = ("", "", "where n < 2 do n = n + 1", "where n > 0 do n = n - 1", "where n != 1",
           "do n = 0")


def term(chooser, leaves, depth):
    if depth == 0 or chooser.random() < .2:
        return chooser.choice(leaves)
    left, right = term(chooser, leaves, depth - 1), term(chooser, leaves, depth - 1)
    return chooser.choice((f"({left} . {right})", f"({left} . {right})", f"({left} + {right})",
                           f"({chooser.choice(leaves)} : {right})*", f"({left})?"))


def each_copy(text):
    return [text.replace("@", str(number)) for number in COPIES]


def random_pair(chooser):
    """One spec with an `each`, and the same with copies."""
    has_data = chooser.random() < .4
    effects = {name: chooser.choice(EFFECTS) if has_data else "" for name in "abcxy"}
    body = term(chooser, ("a@", "b@", "c@"), 2)
    main = chooser.choice(("E", "x : E . y", "E | x*", "(x : E . y)*", "(E catch y) . x", "E + x",
                           "(E | x) . y", "(E . y?)*"))
    rules = [each for each in RULES if chooser.random() < .15 and each[11:13] in body]
    first, second, third = (chooser.choice(("a@", "b@", "c@", "x", "y")) for _ in range(3))
    claim = chooser.choice(("possible {0}", "{0} before {1}", "never ({0}) : ({1}) : ({2})",
                            "terminates"))
    common = "var n: int = 0;" * has_data + "".join(
        f"message {name} {effects[name]};" for name in "xy")
    keyed = ("key id: int;" + "".join(f"message {name}(id) {effects[name]};" for name in "abc")
             + "".join(rules) + f"assert {claim.format(first, second, third)};"
             + "main = " + main.replace("E", f"each id {{ {body} }}") + ";").replace("@", "")
    joint = " + " if "never" in claim else " or "
    operands = [joint.join(dict.fromkeys(each_copy(name))) for name in (first, second, third)]
    # The last operand stands for the keys that are left, and keeps the fork from finishing.
    fork = "(" + " | ".join(each_copy(f"({body})?")) + " | spare*)"
    copies = ("message spare where false;" + "".join(
        line for name in "abc" for line in each_copy(f"message {name}@ {effects[name]};"))
        + "".join(line for rule in rules for line in each_copy(rule))
        + f"assert {claim.format(*operands)}; main = {main.replace('E', fork)};")
    return common + keyed, common + copies


class CheckKeysRandom(RandomTest):
    prefix = "CHECK_KEYS"

    def verdict(self, spec):
        """The code of the first error or "ok", and the messages that are dead in every copy."""
        report = self.check(spec, "--allow", "stuck,deadlock,unused,bypass", status=None)
        codes = ["unreached" if "no run is known" in (each["note"] or "") else each["code"]
                 for each in report["diagnostics"] if each["severity"] == "error"]
        is_open = any(each["code"] == "unchecked" for each in report["diagnostics"])
        dead = {found[1] for each in report["diagnostics"]
                if (found := re.match(r"the message ([abcxy])\d? can never", each["message"]))}
        return codes[0] if codes else "unchecked" if is_open else "ok", dead, report.get("up_to")

    def test_each_is_checked_as_its_copies_are(self):
        for chooser in self.choosers(.25):
            keyed, copies = random_pair(chooser)
            with self.subTest(keyed=keyed, copies=copies):
                verdict, dead, up_to = self.verdict(keyed)
                expected, expected_dead, _ = self.verdict(copies)
                self.seen[verdict] += 1
                if expected == "unreached":  # a conflict for values that may never come about
                    continue
                if expected != "nondeterministic":
                    self.assertLessEqual(dead, expected_dead)
                if up_to is None:
                    self.assertEqual((verdict, dead), (expected, expected_dead))
                elif verdict != expected:
                    # With more keys than copies, a trap may have a way out, or more is possible.
                    self.assertIn(verdict, ("ok", "unchecked", "undecided"))
                    self.assertTrue(verdict == "undecided" or "never" not in keyed
                                    and "before" not in keyed and expected == "assertion")
        self.assert_mix("ok", "assertion", "nondeterministic")
