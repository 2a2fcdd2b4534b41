"""`gtc proxy`, between small scripted servers and the real ones that package.json names."""
import json
import os
import random
import signal
import subprocess
import sys
import threading
import unittest

from harness import GTC, ROOT, ToolTest

RPC = "jsonrpc/2.0.gt"
HELLO = ("roles client, server; key id; message hello(id) from client; message ask(id) from client;"
         "message response(id) from server; message note from client;"
         "main = each id { hello : response } . (each id { ask : response } | note*);")
# Answers each request with its own method, whether it stands alone or in a batch.
ECHO = (sys.executable, "-c", """if True:
    import json, sys
    answer = lambda each: {"id": each["id"], "result": each["method"]}
    for line in sys.stdin:
        got = json.loads(line)
        if isinstance(got, list):
            print(json.dumps([answer(each) for each in got if "id" in each]), flush=True)
        elif "id" in got:
            print(json.dumps(answer(got)), flush=True)""")


def call(method, id=None, **params):
    return {"jsonrpc": "2.0", "method": method, "params": params} | ({} if id is None
                                                                     else {"id": id})


def framed(message, framing):
    body = message if isinstance(message, bytes) else json.dumps(message,
                                                                 ensure_ascii=False).encode()
    return body + b"\n" if framing == "lines" else b"Content-Length: %d\r\n\r\n" % len(body) + body


class ProxyTest(ToolTest):
    def open(self, spec, server, *options, framing="lines"):
        self.framing, self.spec = framing, spec if spec.endswith(".gt") else self.write("s.gt",
                                                                                        spec)
        self.proxy = subprocess.Popen(
            [GTC, "proxy", self.spec, "--framing", framing, "--format", "json", "--findings",
             "found",
             "--record", "log", *options, "--", *server],
            cwd=self.folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL)
        self.addCleanup(self.proxy.__exit__, None, None, None)
        self.addCleanup(self.proxy.kill)
        watchdog = threading.Timer(120, self.proxy.kill)
        self.addCleanup(watchdog.cancel)
        watchdog.start()

    def send(self, *messages):
        self.proxy.stdin.write(b"".join(framed(each, self.framing) for each in messages))
        self.proxy.stdin.flush()

    def receive(self):
        line = self.proxy.stdout.readline()
        if self.framing == "lsp":
            self.assertEqual(self.proxy.stdout.readline(), b"\r\n")
            line = self.proxy.stdout.read(int(line.split()[1]))
        return json.loads(line)

    def ask(self, request):
        """The response. The server's own requests get an empty result meanwhile."""
        self.send(request)
        while "method" in (got := self.receive()):
            if "id" in got:
                self.send({"jsonrpc": "2.0", "id": got["id"], "result": {}})
        self.assertEqual(got["id"], request["id"])
        return got

    def close(self, data=b"", status=0):
        output = self.proxy.communicate(data)[0]
        self.assertEqual(self.proxy.returncode, status)
        return output

    def findings(self, text=None):
        return [each for each in map(json.loads, (text or self.read("found")).splitlines())
                if each["kind"] not in ("summary", "incomplete")]

    def assert_found(self, *reasons):
        """A replay of the record must find the same."""
        def gist(findings):
            return [(each["line"], each.get("reason", each["kind"])) for each in findings]

        self.assertEqual([reason for _, reason in gist(self.findings())], list(reasons))
        replay = self.gtc("monitor", self.spec, "log", "--format", "json", status=None).stdout
        self.assertEqual(gist(self.findings(replay)), gist(self.findings()))


class Scripted(ProxyTest):
    def test_a_violation_is_reported_and_passed_on(self):
        (self.folder / "log").touch(0o644)
        self.open(HELLO, ECHO)
        self.assertEqual(self.ask(call("hello", 1))["result"], "hello")
        self.assertEqual(self.ask(call("ask", 2))["result"], "ask")
        self.assertEqual(self.ask(call("hello", 3))["result"], "hello")
        self.close()
        self.assert_found("unexpected", "unexpected")
        self.assertEqual((self.folder / "log").stat().st_mode & 0o777, 0o600)

    def test_enforce_answers_a_request_and_drops_the_rest(self):
        self.open(HELLO, ECHO, "--enforce")
        self.ask(call("hello", 1))
        self.ask(call("ask", 2))
        error = self.ask(call("hello", 'a"b'))["error"]
        self.assertEqual(error["code"], -32600)
        self.assertIn("hello cannot come", error["message"])
        self.send(call("other"), b"no JSON", {"id": 7, "result": 1})
        self.assertIn("is not JSON", self.receive()["error"]["message"])
        self.assertEqual(self.ask(call("ask", 2 ** 63 - 1))["result"], "ask")
        self.assertEqual(self.close(), b"")
        self.assert_found("unexpected", "unknown", "malformed", "unknown")

    def test_enforce_splits_a_batch(self):
        self.open(HELLO, ECHO, "--enforce")
        self.send([call("ask", 1, text='],["\\'), call("other", 2), call("note")])
        first, second = self.receive(), self.receive()
        self.assertEqual(([each["id"] for each in first], second),
                         ([2], [{"id": 1, "result": "ask"}]))
        self.close()
        self.assert_found("unknown")

    def test_enforce_answers_the_server(self):
        self.open(HELLO, ("sh", "-c", """echo '{"id":5,"method":"ask"}'; head -1 > answer"""),
                  "--enforce")
        self.assertEqual(self.proxy.stdout.read(), b"")
        self.assertEqual(json.loads(self.read("answer"))["id"], 5)

    def test_enforce_passes_nothing_that_reads_in_two_ways(self):
        spec = ('roles client, server; message call("/params/name" = "read") from client;'
                "message response from client; main = (call + response)*;")
        good, bad = (b'"method":"call","params":{"name":"%s"}' % each for each in (b"read", b"rm"))
        legal = [b'{%s,"time":null,"from":"server","n":%d}' % (good, 10 ** 30)]
        illegal = [b'{"method":"call",%s,"result":1}' % bad, b'{"method":"call",%s}' % bad,
                   b'{"method":"response"}', b'{%s,"/params/name":"read"}' % bad,
                   b'{%s,"METHOD":"rm"}' % good, '{%s,"paramſ":{}}'.encode() % good,
                   b'{"method":"call","params":{"name":"read","Name":"rm"}}',
                   rb'{"method":"call","params":"{\"name\":\"read\"}"}',
                   b'{%s,"x":\r{%s}\r}' % (good, bad), b'[{%s},]' % good, b'{%s,"x":01}' % good,
                   b"[" + b"," * 9999 + b"]", b"[]", b'{"method":"other","label":"call"}']
        self.open(spec, ("sh", "-c", "cat > got"), "--enforce")
        answers = self.close(b"\n".join(illegal + legal) + b"\n")
        self.assertEqual(self.read("got").encode().splitlines(), legal)
        self.assert_found(*["malformed"] * 3, "unknown", *["malformed"] * 9, "unknown")
        self.assertEqual([json.loads(each)["id"] for each in answers.splitlines()], [None] * 5)

    def test_ignore_unknown_goes_by_the_method_alone(self):
        spec = ('roles client, server; key id; message ask(id, "/params/n" = 1) from client;'
                "message response(id) from server; main = each id { ask : response };")
        self.open(spec, ECHO, "--enforce", "--ignore-unknown")
        self.assertEqual([list(self.ask(each))[-1] for each in (
            call("other", 1), call("ask", 2, n=2), call("ask", 3, n=1))],
                         ["result", "error", "result"])
        self.close()
        self.assert_found("unknown")

    def test_any_bytes_pass_unchanged(self):
        chooser = random.Random(1)
        pieces = [b"\n", b"\r\n", b"\xff\0", b"{", b"[]", b"Content-Length: 7\r\n\r\n", b"x" * 9000,
                  b"Content-Length: x\r\n\r\n", b"Content-Length: 99999999999\r\n\r\n", b"[" * 2000]
        for framing in ("lines", "lsp"):
            data = b"".join(chooser.choice([*pieces, *[framed(call("é"), framing)] * 5])
                            for _ in range(600))
            self.open(RPC, ("cat",), framing=framing)
            self.assertEqual(self.close(data), data)
            self.assertEqual({each["kind"] for each in self.findings()}, {"malformed"})

    def test_bad_frames_are_named_and_the_next_is_read(self):
        good = framed(call("note"), "lsp")
        for bad, complaint in [
                (framed(b"{oops}", "lsp"), "from the client"),
                (good.replace(b"Length: ", b"Length: 1"), "the `Content-Length` is 150"),
                (good.replace(b"Length: 5", b"Length: 1"), "too small"),
                (b"Content-Type: text\r\n\r\n{}", "no `Content-Length`"),
                (framed(b'"%s"' % (b"x" * (17 << 20)), "lsp"), "longer than")]:
            for options, passed in (((), bad + good), (("--enforce",), good)):
                with self.subTest(complaint=complaint, options=options):
                    self.open(RPC, ("sh", "-c", "cat > got"), *options, framing="lsp")
                    self.close(bad + good)
                    self.assertTrue((self.folder / "got").read_bytes() == passed)
                    self.assertIn(complaint, self.read("found"))
                    self.assertEqual(self.read("log").count('"label":"note"'), 1)

    def test_both_sides_write_before_they_read(self):
        data = framed(call("note", text="x" * 1000), "lines") * 700
        self.write("data", data)
        for options in ((), ("--enforce",)):
            self.open(RPC, ("sh", "-c", "cat data; cat > got"), *options)
            self.proxy.stdin.write(data)
            self.assertEqual(self.close(), data)
            self.assertEqual((self.folder / "got").read_bytes(), data)

    def test_status_and_signals_pass_through(self):
        self.open(RPC, ("sh", "-c", "exit 7"))
        self.close(status=7)
        self.open(RPC, ("sh", "-c", "kill -KILL $$"))
        self.close(status=-signal.SIGKILL)
        self.open(RPC, ("sh", "-c", "trap 'exit 9' TERM; echo '{}'; while :; do sleep .05; done"))
        self.receive()
        self.proxy.terminate()
        self.assertEqual(self.proxy.wait(), 9)
        self.assertIn('"summary"', self.read("found"))
        self.open(RPC, ("yes", '{"method":"unread"}'))
        self.receive()
        self.proxy.terminate()
        self.assertEqual(self.proxy.wait(), -signal.SIGTERM)
        self.run_program("bash", "-c", 'trap "" CHLD; exec "$@"', "-", GTC, "proxy", RPC, "--",
                         "false", status=1)

    def test_timers_run_while_nothing_passes(self):
        waits = ("sh", "-c", "until grep -q silent found; do sleep .02; done")
        self.open(HELLO + "deadline response within 50ms after ask;", waits, "--silence", "200ms")
        self.send(call("ask", 1))
        self.assertEqual(self.proxy.wait(), 0)
        self.assertEqual([each.get("reason", each["kind"]) for each in self.findings()],
                         ["deadline", "silent"])

    def test_findings_go_to_standard_error(self):
        done = self.gtc("proxy", RPC, "--", "sh", "-c",
                        """echo '{"id":1,"result":2}'; echo own >&2""")
        self.assertEqual(done.stdout, '{"id":1,"result":2}\n')
        self.assertRegex(done.stderr, r"message:1: violation\[unexpected\]")
        self.assertIn("own\n", done.stderr)
        self.gtc("proxy", RPC, "--findings", "found", "--record", "log", "--", "echo",
                 '{"jsonrpc":"2.0","id":1,"result":2}')
        self.assertRegex(self.read("found"), r"^log:1: violation")
        self.gtc("proxy", RPC, "--record", "other", "--", "echo", '{"id":1,"method":"a"}')
        done = self.gtc("monitor", RPC, "log", "other", status=1)
        self.assertEqual(done.stderr, "")
        self.assertIn("2 events in 2 conversations", done.stdout)

    def test_bad_calls_start_nothing(self):
        spec = self.write("spec.gt", HELLO)
        for args, complaint in [
                ((self.write("bad.gt", "main = a;"),), "undefined"),
                ((spec, "--record", spec), "spec.gt"),
                ((spec, "--record", "-"), "belong to the client"),
                ((spec, "--record", "a", "--findings", "./a"), "one file"),
                ((spec, "--record", "no/such"), "cannot write"),
                ((self.write("n.gt", "var n: int; message a where n > 0; main = a;"),), "-D n="),
                ((ROOT / "samples/bspl/1_quote.bspl",), "unsupported")]:
            done = self.gtc("proxy", *args, "--", "touch", "started", status=None)
            self.assertIn(complaint, done.stderr)
            self.assertEqual((done.stdout, done.returncode > 0), ("", True))
            self.assertFalse((self.folder / "started").exists())
        self.assertIn("cannot start `absent`",
                      self.gtc("proxy", spec, "--", "absent", status=2).stderr)


@unittest.skipIf(os.environ.get("SANITIZE"), "the sanitizer build does not install npm's packages")
class RealServers(ProxyTest):
    def test_mcp(self):
        self.open("mcp/2025-11-25.gt", (ROOT / "node_modules/.bin/mcp-server-everything", "stdio"),
                  "--enforce")
        self.assertIn("refused by gtc", self.ask(call("tools/list", 0))["error"]["message"])
        self.ask(call("initialize", 1, protocolVersion="2025-11-25", capabilities={"sampling": {}},
                      clientInfo={"name": "test", "version": "1"}))
        self.send(call("notifications/initialized"))
        self.assertIn("echo",
                      [each["name"] for each in self.ask(call("tools/list", 2))["result"]["tools"]])
        echoed = self.ask(call("tools/call", 3, name="echo", arguments={"message": "héllo"}))
        self.assertIn("héllo", echoed["result"]["content"][0]["text"])
        self.assertIn("refused by gtc", self.ask(call("ping", 3))["error"]["message"])
        self.close()
        self.assert_found("condition", "unexpected")

    def test_language_server(self):
        self.open("lsp/3.17.gt", (ROOT / "node_modules/.bin/vscode-json-languageserver", "--stdio"),
                  framing="lsp")
        document = {"uri": "file:///a.json"}
        self.ask(call("initialize", 1, processId=None, rootUri=None, capabilities={}))
        self.send(call("initialized"), call("textDocument/didOpen", textDocument=document | {
            "languageId": "json", "version": 1, "text": '{"é": 1,}'}))
        self.assertEqual(self.receive()["method"], "textDocument/publishDiagnostics")
        symbols = self.ask(call("textDocument/documentSymbol", 2, textDocument=document))["result"]
        self.assertEqual(symbols[0]["name"], "é")
        self.send(*[call("textDocument/didClose", textDocument=document)] * 2)
        self.ask(call("shutdown", 3))
        self.send(call("exit"))
        self.assertEqual(self.proxy.wait(), 0)
        self.assert_found("condition")
