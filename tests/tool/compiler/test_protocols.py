"""The built-in library and the samples of real protocols, on legal and illegal logs.

A trace is written as words. In an illegal one, `!` marks the first event that must be refused. One
that ends in `...` is legal so far but cannot end there, and any other is legal and complete.
"""
import json

from harness import ROOT, ToolTest, json_lines

SAMPLES = ROOT / "samples"


class Traces(ToolTest):
    def outcomes(self, spec, traces, record, *options):
        """Judges each trace as a conversation of one log, and writes the verdicts into the traces.

        `record` makes a record of a word, and of the words before it.
        """
        words = {trace: trace.replace("!", "").replace("...", "").split() for trace in traces}
        places, records = [], []
        for trace, each in words.items():
            for position, word in enumerate(each):
                places.append(position)
                records.append({"conversation": trace, **record(word, each[:position])})
        done = self.gtc("monitor", spec, self.write("log.jsonl", json_lines(*records)),
                        "--format", "json", *options, status=None)
        *findings, summary = map(json.loads, done.stdout.splitlines())
        self.assertEqual(summary["events"], len(records))
        judged = set()
        for finding in findings:
            trace = finding["conversation"]
            if trace not in judged and finding["kind"] == "violation":
                place = places[finding["line"] - 1]
                words[trace][place] = "!" + words[trace][place]
            elif trace not in judged:
                words[trace].append("...")
            judged.add(trace)
        return [" ".join(each) for each in words.values()]

    def assert_traces(self, spec, traces, record, *options):
        self.assertEqual(self.outcomes(spec, traces, record, *options), traces)


class Library(Traces):
    """A word is a label. `1x` comes from the first of the others to the lead, `x1` goes the other
    way, and `*x` goes to them all. From `tick` on, the events are past the deadline.
    """

    CALLS = {
        "fipa/request.gt": "Request(lead, other[1])",
        "fipa/query.gt": "Query(lead, other[1])",
        "fipa/subscribe.gt": "Subscribe(lead, other[1])",
        "fipa/contract_net.gt": "ContractNet(lead, other, N, call, late)",
        "fipa/english_auction.gt": "EnglishAuction(lead, other, N)",
        "two_phase_commit.gt": "TwoPhaseCommit(lead, other, N)",
    }
    SHORT = {"what": "not-understood", "accept": "accept-proposal", "reject": "reject-proposal"}

    def spec(self, file, main=None, size=2):
        main = main or self.CALLS[file]
        if "late" in main:
            main = (f"({main}) | tick*; message tick to other; message call to other;"
                    "for i in 1..N { timeout late[i] = 10s after call; }")
        else:
            main += ";"
        return f'import "{file}"; const N = {size}; roles lead, other[N]; main = {main}'

    def assert_judges(self, file, traces, main=None, size=2):
        def record(word, before):
            label = word.strip("*123456789")
            if word[0].isdigit():
                route = {"from": f"other[{word[0]}]", "to": "lead"}
            else:
                receivers = [word[-1]] if word[-1].isdigit() else range(1, size + 1)
                route = {"from": "lead", "to": [f"other[{i}]" for i in receivers]}
            return {"label": self.SHORT.get(label, label), **route,
                    "time": 20 if "tick" in [*before, word] else 0}
        self.assert_traces(self.write("spec.gt", self.spec(file, main, size)), traces, record)

    def test_request_and_query(self):
        replies = [
            "1refuse", "1inform", "1agree 1inform", "1agree 1failure", "1agree ...",
            "1agree !1refuse", "1agree !1agree", "1refuse !1inform", "1inform !1inform",
            # Any message may not be understood, and that ends the conversation.
            "1what", "1what !1agree", "1agree what1", "1agree what1 1inform", "1inform what1",
            "1refuse what1", "1agree cancel1 1what 1inform", "!what1",
            # A cancellation succeeds, or fails and leaves the work running.
            "cancel1 ...", "cancel1 1inform", "cancel1 1inform !1agree", "cancel1 !cancel1",
            "1agree cancel1 1failure 1inform", "cancel1 1failure 1agree 1inform",
            "1agree cancel1 1failure cancel1 1inform", "1agree cancel1 1failure !1refuse",
            # It crosses a reply, in either order.
            "cancel1 1agree ...", "cancel1 1agree 1inform", "cancel1 1refuse",
            "cancel1 1refuse 1failure", "1agree cancel1 1failure", "1inform cancel1 1failure",
            "1agree cancel1 1inform 1failure", "1agree cancel1 1inform 1inform !1inform",
        ]
        self.assert_judges("fipa/request.gt", [f"request1 {each}" for each in replies])
        self.assert_judges("fipa/query.gt", [f"query-if1 {each}" for each in replies]
                           + ["query-ref1 1inform", "query-if1 !query-ref1"])

    def test_subscribe(self):
        self.assert_judges("fipa/subscribe.gt", [f"subscribe1 {each}" for each in (
            "1failure", "1what", "1refuse !1inform", "1agree 1inform ...", "1inform !1agree",
            "1inform 1failure !1inform", "1agree 1inform 1inform cancel1 1inform",
            "1inform what1 1inform", "1agree cancel1 ...", "cancel1 1agree 1inform 1inform",
            "cancel1 1refuse", "1agree cancel1 1failure 1inform ...",
            "1agree cancel1 1failure 1inform cancel1 1inform", "1failure cancel1 1failure",
        )])

    def test_contract_net(self):
        self.assert_judges("fipa/contract_net.gt", [f"*call {each}" for each in (
            "1propose 2refuse accept1 1inform", "1refuse !accept1", "1propose !1propose",
            "1propose reject1 !1inform", "2refuse 1propose accept1 ...",
            "1what 2propose what2", "1what !1propose", "2refuse 1propose accept1 1what",
            # A late proposal is no fault, but it has to be rejected.
            "tick", "tick 1propose reject1 2refuse", "tick 1propose ...", "tick 1propose !accept1",
            "1propose tick accept1 1inform", "tick 1propose reject1 !1propose",
            "cancel1 cancel2 1inform 2propose 2inform", "1propose cancel1 1inform !accept1",
            "2refuse 1propose cancel1 1failure reject1",
            "2refuse 1propose accept1 cancel1 1failure 1inform",
        )])

    def test_english_auction(self):
        self.assert_judges("fipa/english_auction.gt", [f"*inform *cfp {each}" for each in (
            "*inform", "*inform !request1", "1propose accept1 *cfp *inform request1 1inform",
            "2propose 1propose !accept1", "1propose 2propose accept1 !*cfp",
            "1propose accept1 *cfp *inform !request2",
            "1what 2propose 1what accept2 *cfp 1what *inform request2 2what",
            # A rejected bid wins nothing, and leaves the earlier winner in the lead.
            "1propose reject1 *inform !request1",
            "1propose accept1 *cfp 2propose reject2 *inform request1 1inform",
            "*inform 1propose reject1", "*inform 1propose ...", "*inform 1propose !accept1",
            "1propose accept1 *cfp *inform request1 2propose 1inform reject2",
        )])

    def test_two_phase_commit(self):
        traces = [f"*prepare {each}" for each in (
            "2yes 1yes *commit 1ack 2ack", "1no 2yes *abort 2ack 1ack", "*abort 1ack ...",
            "1yes !*commit", "1yes 2no !*commit", "1yes 2yes *commit !*abort", "1yes !1ack",
            "1yes 2yes *abort 1ack 2ack", "*abort 1ack 2ack", "1no *abort 1ack 2yes 2ack",
            "*abort 1yes 2yes !*commit", "1yes !1yes", "2no 1yes !1no", "1yes *abort !1no",
            "*abort 1yes !1yes", "*abort 1ack !1yes", "*abort 1ack !1ack",
        )]
        self.assert_judges("two_phase_commit.gt", traces)
        self.assert_judges("two_phase_commit.gt", traces,
                           "prepare from lead to other : TwoPhaseCounting(lead, other, N)")

    def test_two_phase_commit_on_each_side_of_its_switch_to_data(self):
        for size in (8, 9):
            votes, acks = (" ".join(f"{i}{label}" for i in range(1, size + 1))
                           for label in ("yes", "ack"))
            self.assert_judges("two_phase_commit.gt", [
                f"*prepare {votes} *commit {acks} *prepare 2no *abort 8yes {acks}",
                f"*prepare {votes} *commit {acks} *prepare 1yes !*commit",
                "*prepare 8yes *abort !8no"], "TwoPhaseCommit(lead, other, N)*", size)

    def test_two_phase_commit_is_its_rules_written_as_constraints(self):
        self.write("rules.gt", """
            const N = 2; roles lead, other[N];
            message prepare from lead to other;
            message commit from lead to other;
            message abort from lead to other;
            for i in 1..N {
              message yes[i] from other[i] to lead;
              message no[i] from other[i] to lead;
              message ack[i] from other[i] to lead;
              constraint ack[i] after commit or abort;
              constraint commit after yes[i];
            }
            main = prepare : (fork i in 1..N { (yes[i] + no[i])? . ack[i] } | (commit + abort));""")
        self.write("spec.gt", self.spec("two_phase_commit.gt"))
        for size in (1, 2, 4):
            self.gtc("compare", "spec.gt", "rules.gt", "-D", f"N={size}")

    def plain(self, file):
        return self.CALLS[file].replace("(", "Plain(")

    def test_plain_request_query_and_subscribe(self):
        for file, first in (("fipa/request.gt", "request1"), ("fipa/query.gt", "query-ref1"),
                            ("fipa/subscribe.gt", "subscribe1")):
            self.assert_judges(file, [f"{first} {each}" for each in (
                "1refuse", "1what", "1agree 1failure", "1agree ...", "1agree !1refuse",
                "cancel1 1inform", "cancel1 1failure 1agree cancel1 1inform",
                "1agree cancel1 1failure ...", "1agree cancel1 1failure !1agree",
                "1refuse !cancel1", "cancel1 !1agree", "1agree !what1",
            )], self.plain(file))

    def test_plain_variants_finish_and_run_in_both_directions(self):
        for file, first in (("fipa/request.gt", "request"), ("fipa/query.gt", "query-if"),
                            ("fipa/subscribe.gt", "subscribe")):
            call = self.plain(file)
            back = call.replace("lead, other[1]", "other[1], lead")
            self.check(self.spec(file, f"{call} | {back}", 1), "--werror")
            log = "label,from,to,conversation\n" + "".join(
                f"{first},lead,other[1],k\n{reply},other[1],lead,k\n"
                for reply in ("refuse", "not-understood", "failure"))
            self.gtc("monitor", self.write("spec.gt", self.spec(file, call, 1)),
                     self.write("log.csv", log), "--reuse-keys", "--require-end")

    def test_plain_contract_net(self):
        self.assert_judges("fipa/contract_net.gt", [f"*call {each}" for each in (
            "1propose 2refuse accept1 1inform", "tick", "tick 1propose reject1 2refuse",
            "tick 1propose ...", "tick 1propose !accept1", "1propose !cancel1",
        )], self.plain("fipa/contract_net.gt"))

    def test_plain_two_phase_commit(self):
        self.assert_judges("two_phase_commit.gt", [f"*prepare {each}" for each in (
            "2yes 1yes *commit 1ack 2ack", "1no *abort 2yes 2ack 1ack", "*abort 1ack 2ack",
            "1yes !*commit", "1yes 2no !*commit", "1yes !1ack", "1no !1ack", "1yes !1yes",
            "2no 1yes !1no", "1no *abort !1no", "*abort 1yes !1yes", "1yes 2yes *commit !1no",
            "*abort 1ack !2yes",
        )], self.plain("two_phase_commit.gt"))

    def test_plain_variants_are_checked_in_full_with_many_participants(self):
        for file in ("fipa/contract_net.gt", "two_phase_commit.gt"):
            for size in (1, 3, 20, 100):
                self.check(self.spec(file, self.plain(file), size), "--engine", "lazy", "--werror")
        spec = self.spec("two_phase_commit.gt", self.plain("two_phase_commit.gt"), 9)
        self.gtc("skeleton", self.write("spec.gt", spec), "--role", "other[1]")

    def test_each_passes_every_check_alone_and_repeated(self):
        for file, call in self.CALLS.items():
            for main, size in ((call, 1), (call, 3), (call + "*", 2)):
                with self.subTest(main, size=size):
                    self.check(self.spec(file, main, size), "--werror")

    def test_parts_for_protocols_of_ones_own(self):
        ask = "ask from lead to other[1] : "
        for file, main in (
                ("fipa/request.gt", ask + "FipaResult(other[1], lead)"),
                ("fipa/request.gt", ask + "FipaCancel(lead, other[1])"),
                ("fipa/contract_net.gt", ask + "ContractNetProposal(lead, other[1])")):
            self.gtc("project", self.write("spec.gt", self.spec(file, main, 1)), "--werror")
        self.check(self.spec("fipa/english_auction.gt", "EnglishAuctionBid(lead, other, N)"),
                   "--werror")
        self.check(self.spec("two_phase_commit.gt", "TwoPhaseAbort(lead, other, N)"), "--werror")

    def test_they_can_all_be_imported_together(self):
        imports = "".join(f'import "{file}";' for file in self.CALLS)
        self.check(imports + "message a; main = a;", "--werror")

    def test_doc_lists_and_describes_them_all(self):
        files = [*map(json.loads, self.gtc("doc", "--format", "json").stdout.splitlines())]
        self.assertEqual({each["file"] for each in files}, {*self.CALLS, *Standards.FILES})
        for each in files:
            self.assertIn("Left out", each["description"])
            for part in each["parts"]:
                if each["file"] in self.CALLS and part["kind"] != "import":
                    self.assertTrue(part["description"] and part["parameters"])


class Standards(Traces):
    """The library's whole protocols, on events as a log has them. Their own examples name messages,
    and so do not show which message an event is.

    A word is `>` from the client or `<` from the other side, a label, and values after colons.
    """

    FILES = ("http2/streams.gt", "jsonrpc/2.0.gt", "lsp/3.17.gt", "mcp/2025-11-25.gt",
             "mcp/2026-07-28.gt", "mqtt/3.1.1.gt")

    def assert_calls(self, spec, traces, members, *options):
        """A word has a method and an id. `ok` and `error` are responses, and `members` maps other
        short names to functions from the word's values to the object.
        """
        members = {
            "ok": lambda *ids: {"result": None, "id": ids[0] if ids else None},
            "error": lambda *ids: {"error": {"code": -32600}, "id": ids[0] if ids else None},
            **members}

        def record(word, _):
            name, *values = word[1:].split(":")
            values = [*map(json.loads, values)]
            made = members[name](*values) if name in members else {
                "method": name, **dict(zip(["id"], values))}
            return {"jsonrpc": "2.0", "from": "client" if word[0] == ">" else "server", **made}
        self.assert_traces(spec, traces, record, "--map", "label=${method:-response}", *options)

    def test_each_passes_every_check_and_its_examples(self):
        self.gtc("check", "--werror", *self.FILES)

    def test_a_file_on_disk_comes_before_a_built_in_one(self):
        self.gtc("compile", "jsonrpc/2.0.gt", "-o", "out.hpp", "--depfile", "out.d", status=2)
        (self.folder / "jsonrpc").mkdir()
        self.write("jsonrpc/2.0.gt", "protocol Mine; message a; main = a;")
        self.assertIn("Mine", self.gtc("check", "jsonrpc/2.0.gt").stdout)

    def test_an_import_leaves_out_the_examples_of_its_main(self):
        self.check('import "jsonrpc/2.0.gt"; main = notification;', "--werror")
        examples = "for i in 1..2 { assert allows b; }"
        spec = 'import "other.gt"; message a; message b; main = a : b;'
        self.write("other.gt", examples + "main = b;")
        self.check(spec, "--werror")
        self.write("other.gt", examples)
        self.assertEqual(self.check(spec, status=1)["diagnostics"][0]["code"], "assertion")

    def test_json_rpc(self):
        self.assert_calls("jsonrpc/2.0.gt", [
            '>sum:1 >sum:"1" >update <ok:"1" <error:1 >sum:1 <ok:1', ">response:1 <ok:1",
            ">sum:1 <ask:1 >ok:1 <ok:1", ">sum:1 >sum:1 <ok:1 <ok:1", "<error", ">sum:null <ok",
            ">sum:1.5 <ok:1.5", ">sum:1 ...", ">update !<ok:1", ">sum:1 <ok:1 !<error:1",
            ">sum:1 !>ok:1",
        ], {})
        log = json_lines({"method": "sum", "id": 1}, {"result": 3, "id": 1})  # with no `from`
        self.gtc("monitor", "jsonrpc/2.0.gt", "--map", "label=${method:-response}", "--require-end",
                 stdin=log)

    def test_lsp(self):
        def document(method):
            return lambda uri, version=None: {"method": "textDocument/" + method, "params": {
                "textDocument": {"uri": f"file:///{uri}", "version": version}}}
        start = ">initialize:1 <ok:1 >initialized"
        self.assert_calls("lsp/3.17.gt", [
            f"{start} >open:1:1 >hover:2 >$/cancelRequest >change:1:3 <error:2 >close:1 >open:1:1",
            f"{start} <workspace/configuration:2 >shutdown:2 >ok:2 <ok:2 >exit <window/logMessage",
            ">initialize:1 <window/logMessage <$/progress <error:1 >initialize:2 <ok:2", ">exit",
            ">initialize:1 <ok:1 <client/registerCapability:1 >ok:1 >initialized",
            f"{start} <error", f"{start} >hover:2 >$/cancelRequest ...",
            "!>hover:1", "!<window/logMessage", ">initialize:1 <error:1 !>initialized",
            ">initialize:1 !<textDocument/publishDiagnostics",
            f"{start} !>initialized", f"{start} >open:1:1 !>open:1:2", f"{start} !>close:1",
            f"{start} >open:1:5 !>change:1:4", f"{start} >shutdown:2 !>hover:3", f"{start} !<ok",
            f"{start} >exit !>exit",
        ], {"open": document("didOpen"), "change": document("didChange"),
            "close": document("didClose")})

    MCP_NOTIFICATIONS = {
        "initialized": lambda: {"method": "notifications/initialized"},
        "message": lambda: {"method": "notifications/message"},
        "cancel": lambda n: {"method": "notifications/cancelled", "params": {"requestId": n}},
    }

    def test_mcp_with_sessions(self):
        start = ">initialize:1 <ok:1 >initialized"
        early = [">initialize:1 !>call:2 <ok:1", ">initialize:1 <ok:1 !<roots/list:1"]
        self.assert_calls("mcp/2025-11-25.gt", [
            start, f"{start} >call:2 >call:3 <ok:3 <message <error:2", ">initialize:1 <ok:1",
            ">initialize:1 >ping:2 <ping:1 <ok:1 >ok:1 >initialized <ok:2",
            f"{start} >call:2 <roots/list:2 >ok:2 <ok:2", f"{start} >call:2 >cancel:2",
            f"{start} >call:2 >cancel:2 <ok:2", f"{start} >call:2 <ok:2 >cancel:2",
            ">server/discover:1 <error:1 >initialize:2 <ok:2", ">initialize:1 >call:2 <ok:1 <ok:2",
            ">server/discover:1 >initialize:2 <ok:2", ">server/discover:1 <error:1 !<error:1",
            ">initialize:1 <error:1 >call:2 <message <error:2", f"{start} >ping:2 ...",
            f"{start} <roots/list:1 ...", "!>initialized", "!<message", "!>call:1",
            ">initialize:1 <error:1 !>initialized", ">initialize:1 !>cancel:1", f"{start} !<ok:2",
            f"{start} !>initialize:2", f"{start} !<initialized", f"{start} !<initialize:1",
            f"{start} >call:2 <ok:2 !<ok:2", f"{start} >call:2 <ok:2 !>call:2",
            f"{start} !>cancel:2",
        ], self.MCP_NOTIFICATIONS)
        self.assert_calls("mcp/2025-11-25.gt", [f"{start} >call:2 <ok:2", *early],
                          self.MCP_NOTIFICATIONS, "-D", "Strict=1")

    def test_mcp_without_sessions(self):
        def meta(name, value):
            return {"params": {"_meta": {"io.modelcontextprotocol/" + name: value}}}

        def request(method):
            return lambda n: {"method": method, "id": n, **meta("protocolVersion", "2026-07-28")}

        def streamed(method):
            return lambda n: {"method": "notifications/" + method, **meta("subscriptionId", n)}
        self.assert_calls("mcp/2026-07-28.gt", [
            ">call:1 >list:2 <message <input:1 >call:3 <ok:2 <error:3 >list:1 <ok:1 >cancel:1",
            ">listen:1 >call:2 <ack:1 <changed:1 <ok:2 <changed:1", ">listen:1 <error:1",
            ">listen:1 <ack:1 <cancel:1 <ok:1 >call:1 <ok:1", ">listen:1 <ack:1 <ok:1 <cancel:1",
            ">listen:1 >cancel:1 <ack:1 <changed:1", ">call:1 ...", ">call:1 !>list:1",
            "!>initialize:1", "!>tools/list:1", ">list:1 !<input:1", ">call:1 !<roots/list:1",
            ">call:1 !>ok:1", ">call:1 !<cancel:1", ">listen:1 !<changed:1",
            ">listen:1 <ack:1 !<changed:2", ">listen:1 <ack:1 !<notifications/tools/list_changed",
        ], {**self.MCP_NOTIFICATIONS, "call": request("tools/call"), "list": request("tools/list"),
            "listen": request("subscriptions/listen"), "changed": streamed("tools/list_changed"),
            "ack": streamed("subscriptions/acknowledged"),
            "input": lambda n: {"id": n, "result": {"resultType": "input_required"}}})

    def test_http2(self):
        """The values are the stream, and the flags or the promised stream."""
        def record(word, _):
            label, stream, more, *_ = *word[1:].split(":"), "0"
            return {"label": label, "from": "client" if word[0] == ">" else "server",
                    "stream": int(stream), "flags": int(more), "promised": int(more)}
        get = ">HEADERS:1:5"
        self.assert_traces("http2/streams.gt", [
            f">SETTINGS:0 <WINDOW_UPDATE:0 >PRIORITY:9 {get} <HEADERS:1:4 <ALTSVC:1 <DATA:1:1",
            ">HEADERS:1:1 >CONTINUATION:1:4 <HEADERS:1:5 >WINDOW_UPDATE:1 >RST_STREAM:1",
            ">HEADERS:1:4 <HEADERS:1:5 <RST_STREAM:1 >DATA:1:0",
            f"{get} <PUSH_PROMISE:1:2 >WINDOW_UPDATE:2 >RST_STREAM:2 <HEADERS:2:4 <HEADERS:1:5",
            f"{get} <HEADERS:1:4 ...", "!>DATA:1:0", "!>WINDOW_UPDATE:1", "!>RST_STREAM:0",
            f"{get} <HEADERS:1:5 !{get}", f"{get} !>PUSH_PROMISE:1:2", f"{get} !<PUSH_PROMISE:1:3",
            f"{get} <PUSH_PROMISE:1:2 !<DATA:2:0", f"{get} <PUSH_PROMISE:1:2 !<WINDOW_UPDATE:2",
            f"{get} <PUSH_PROMISE:1:2 <RST_STREAM:2 !<HEADERS:2:4",
            f"{get} <PUSH_PROMISE:1:2 <HEADERS:2:4 !<PUSH_PROMISE:2:4",
        ], record)

    def test_mqtt_connecting(self):
        """The values are CONNACK's code and `session_present`, or the packet identifier."""
        def record(word, _):
            label, number, present, *_ = *word[1:].split(":"), "0", "0"
            return {"label": label, "from": "client" if word[0] == ">" else "broker", "time": 0,
                    "clean": False, "keepalive": 0, "qos": 1, "id": int(number),
                    "code": int(number), "session_present": present == "1"}
        self.assert_traces("mqtt/3.1.1.gt", [
            ">CONNECT <CONNACK:0:1 >PUBLISH:1 <PUBACK:1", ">CONNECT >PUBLISH:1 <CONNACK:5",
            ">CONNECT !<CONNACK:5:1", ">CONNECT !<CONNACK:6", ">CONNECT !>PUBLISH:0",
            ">CONNECT <CONNACK !<PUBLISH:0",
        ], record)

    def test_mqtt_keep_alive(self):
        """Each client connects with a keep alive, and sends a packet after some seconds."""
        def connection(name, keepalive, *packets):
            return [{"conversation": name, "time": time, "label": label, "code": 0, "clean": True,
                     "keepalive": keepalive, "from": "broker" if label == "CONNACK" else "client"}
                    for time, label in ((0, "CONNECT"), (0, "CONNACK"), *packets)]
        log = json_lines(
            *connection("in time", 10, (16, "PINGREQ"), (32, "DISCONNECT")),
            *connection("gone", 10, (5, "closed")), *connection("no limit", 0, (900, "DISCONNECT")),
            *connection("late", 10, (10, "PINGREQ"), (27, "DISCONNECT")))
        done = self.gtc("monitor", "mqtt/3.1.1.gt", "--format", "json", stdin=log, status=1)
        *findings, _ = map(json.loads, done.stdout.splitlines())
        self.assertEqual([(each["conversation"], each["reason"]) for each in findings],
                         [("late", "deadline")])


class Samples(Traces):
    def test_keys_and_collections(self):
        specs = sorted(SAMPLES.glob("keys/*.gt"))
        self.assertTrue(specs)
        for spec in specs:
            for suffix, status in ((".pass.jsonl", 0), (".fail.jsonl", 1)):
                self.gtc("monitor", spec, spec.with_suffix(suffix), "--require-end", status=status)

    def test_mqtt(self):
        def record(word, _):
            route = ("receiver", "sender") if word in ("rec", "comp") else ("sender", "receiver")
            label = "PUBLISH" if word in ("publish", "dup") else "PUB" + word.upper()
            return {"label": label, "from": route[0], "to": route[1], "qos": 2,
                    "dup": word == "dup"}
        self.assert_traces(SAMPLES / "mqtt_qos2.gt", [
            "publish rec rel comp publish rec rel comp", "publish dup rec rec rel rel comp comp",
            "publish dup rec rel rec rel comp comp", "publish rec dup rec rel comp",
            "publish rec rel comp rel comp", "publish rec rel comp rel ...", "publish rec rel !dup",
            "publish rec rel comp !dup", "publish !publish", "publish !rel", "publish rec !comp",
        ], record)

    def test_tcp(self):
        """A word is a segment's flags and numbers. The client's first number wraps."""
        def record(word, _):
            kind, *numbers = word.split(":")
            route = ("client", "server") if kind in ("syn", "ack") else ("server", "client")
            return {"label": kind.removeprefix("server_"), "from": route[0], "to": route[1],
                    **dict(zip(("seq", "ack"), map(int, numbers)))}
        syn, both, ack = "syn:4294967295", "syn_ack:300:0", "ack:0:301"
        self.assert_traces(SAMPLES / "data/handshake.gt", [
            f"{syn} {both} {ack}", f"{syn} {syn} {both} {both} {ack} {ack}", f"{syn} {both} ...",
            f"{syn} {both} {syn} {both} {ack} {both} {ack}",
            f"{syn} {both} {ack} {syn} server_ack:301:0", f"{syn} !syn:7", f"{syn} !{ack}",
            f"{syn} {both} !syn_ack:400:0", f"{syn} {both} !ack:0:300",
        ], record)

    def test_smtp(self):
        def record(word, _):
            route = ("server", "client") if word.isdigit() else ("client", "server")
            return {"label": word, "from": route[0], "to": route[1]}
        self.assert_traces(SAMPLES / "smtp.gt", [
            "220 EHLO 250 MAIL 250 RCPT 250 DATA 354 content 250 QUIT 221", "220 NOOP 250 421",
            "554 EHLO 503 QUIT 221", "220 EHLO 250 QUIT 501 MAIL 250 QUIT 221", "220 QUIT 500 ...",
            "220 !MAIL", "220 EHLO 250 MAIL 250 !MAIL", "220 QUIT 221 !NOOP",
            "220 EHLO 250 MAIL 250 RCPT 250 DATA 554 !content",
        ], record)
