"""`gtc test` against JSON-RPC servers, and against mosquitto."""
import json
import os
import unittest

from harness import ROOT
from testing_harness import ASKING, SAMPLES, TesterTest, labels

RPC = """
for call in events():
    assert call["jsonrpc"] == "2.0"
    if "id" in call and "method" in call:
        print(json.dumps({"jsonrpc": "2.0", "id": ID, "result": 1}), flush=True)"""


class JsonRpc(TesterTest):
    def test_an_id_must_keep_its_type(self):
        options = ("--speaks=jsonrpc", "--quiet=5ms", "--tries=1", "--patience=1s")
        self.passes("jsonrpc/2.0.gt", self.server(RPC.replace("ID", 'call["id"]')), *options)
        failure = self.failure("jsonrpc/2.0.gt", self.server(RPC.replace("ID", 'repr(call["id"])')),
                               *options)
        self.assertEqual(labels(failure), "text response")

    def test_the_run_shows_the_messages_as_they_were_sent(self):
        text = self.gtc("test", self.write("spec.gt", ASKING), "--play=client", "--speaks=jsonrpc",
                        "--", "sh", "-c", "read x; exit 1", status=1).stdout
        self.assertIn('1 > {"jsonrpc":"2.0","method":"ask"}\n', text)

    def test_a_notification_gets_no_id_merely_because_the_spec_allows_one(self):
        spec = """roles client, server; key id; message with_id = _(id);
            message ask(id) from client; message response(id) from server; message note from client;
            message hint from client except with_id;
            main = each id { ask : response } | (note + hint)*;"""
        self.passes(spec, self.server(RPC.replace("ID", 'call["id"]')), "--speaks=jsonrpc",
                    "--quiet=1ms", "--random=1")

    def test_examples_complete_a_message(self):
        spec = """roles client, server; key id; message response(id) from server;
            message open = "doc/open"(id, "/params/doc/a~1b" = 7) from client;
            main = each id { open : response };"""
        self.write("examples", '{"method":"doc/open","params":{"doc":{"text":"é"}}}\n')
        failure = self.failure(spec, ("sh", "-c", "head -c1 > /dev/null; head -n1 > /dev/null"),
                               "--speaks=jsonrpc", "--examples=examples")
        self.assertEqual(failure["run"][0]["params"], {"doc": {"text": "é", "a/b": 7}})


@unittest.skipIf(os.environ.get("SANITIZE"), "the sanitizer build does not install npm's packages")
class RealServers(TesterTest):
    def test_mcp(self):
        server = (ROOT / "node_modules/.bin/mcp-server-everything", "stdio")
        report = self.passes("mcp/2025-11-25.gt", server, "--speaks=jsonrpc", "--tries=1",
                             "--quiet=10ms", "--patience=60s", "--shutdown=1s", "--examples",
                             SAMPLES / "mcp_examples.jsonl")
        self.assertLessEqual({"initialize_result", "response", "cancelled"},
                             {each.split()[0] for each in report["coverage"]["taken"]})

    def test_mosquitto(self):
        done = self.run_program(SAMPLES / "test_mosquitto", "--format=json", "--tries=1",
                                "--quiet=5ms", "--patience=60s")
        self.assertLessEqual({"accepted", "broker_pubcomp", "suback", "client_resend"},
                             {each.split()[0]
                              for each in json.loads(done.stdout.splitlines()[0])["taken"]})
