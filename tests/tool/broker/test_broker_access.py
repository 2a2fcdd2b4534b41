"""`monitor --nats` with passwords, tokens and TLS."""
import json
import ssl

from broker_credentials import Operator, creds_file, make_certificate
from broker_harness import PATIENCE, BrokerTest, event, events


class Credentials(BrokerTest):
    SECRET, WRONG = "0pen-sesame", "0pen-barley"

    def url_with(self, login):
        return self.server.url.replace("//", f"//{login}@")

    def assert_no_secret(self, monitor, *secrets):
        kept = [*self.checkpoints().values(), *(each.data for each in self.stored("FINDINGS")),
                *(path.read_bytes() for path in self.folder.glob("*.prom"))]
        for secret in (self.SECRET, self.WRONG, "aladdin", *secrets):
            self.assertNotIn(secret, monitor.output + monitor.errors)
            self.assertNotIn(secret.encode(), b"".join(kept))

    def prepare(self, configuration, **access):
        self.serve(configuration, **access)
        self.streams.add_stream("FINDINGS", "findings")
        self.publish(events("order ship"))

    def assert_admitted(self, *arguments, secrets=(), **options):
        monitor = self.drain("--fresh", "--findings", "findings", "--metrics", "metrics.prom",
                             *arguments, status=1, **options)
        self.assertEqual(monitor.totals(), (2, 1))
        self.assert_no_secret(monitor, *secrets)

    def assert_turned_away(self, words, *arguments, secrets=(), **options):
        self.assert_no_secret(self.assert_refused(words, "--drain", *arguments, **options),
                              *secrets)

    def test_user_and_password(self):
        self.prepare(f'authorization {{ user: aladdin, password: "{self.SECRET}" }}',
                     login={"user": "aladdin", "pass": self.SECRET})
        self.assert_admitted(environment={"NATS_USER": "aladdin", "NATS_PASSWORD": self.SECRET})
        self.assert_admitted(url=self.url_with(f"aladdin:{self.SECRET}"))
        self.assert_turned_away("auth")
        self.assert_turned_away("auth", url=self.url_with(f"aladdin:{self.WRONG}"))
        self.assert_turned_away("auth",
                                environment={"NATS_USER": "aladdin", "NATS_PASSWORD": self.WRONG})

    def test_token(self):
        self.prepare(f'authorization {{ token: "{self.SECRET}" }}',
                     login={"auth_token": self.SECRET})
        self.assert_admitted(environment={"NATS_TOKEN": self.SECRET})
        self.assert_admitted(url=self.url_with(self.SECRET))
        self.assert_turned_away("auth", environment={"NATS_TOKEN": self.WRONG})
        self.assert_turned_away("auth", url=self.url_with(self.WRONG))

    def test_a_url_is_printed_without_its_login(self):
        self.prepare("")
        addresses = [self.dead_url().removeprefix("nats://") for _ in range(2)]
        urls = [f"nats://aladdin:{self.SECRET}@{each}" for each in addresses]
        for url in (urls[0], ",".join(urls), urls[0].removeprefix("nats://")):
            self.assert_turned_away(addresses[0], url=url)

    def test_a_password_may_have_any_sign(self):
        self.serve()
        for password in ("se cret", "se,cret", "se/cret", "se@cret"):
            url = self.dead_url().replace("//", f"//me:{password}@")
            for call in (("--nats", url, "--stream", "EVENTS"), (url,), ("--jobs", url)):
                errors = self.launch_gtc("monitor", "orders.gt", *call).finish(2).errors
                self.assertNotRegex(errors, "me:|cret")

    def test_a_creds_file(self):
        operator = Operator(self.folder)
        # The test's own client cannot sign, which a bearer need not.
        bearer, other_seed = operator.new_user("bearer", bearer_token=True)
        self.prepare(operator.configuration, login={"jwt": bearer})
        jwt, seed = operator.new_user("monitor")
        secrets = (jwt, seed, other_seed)
        self.assert_admitted("--nats-creds", self.write("good.creds", creds_file(jwt, seed)),
                             secrets=secrets)
        self.assert_turned_away("auth", "--nats-creds",
                                self.write("bad.creds", creds_file(jwt, other_seed)),
                                secrets=secrets)
        self.assert_turned_away("missing.creds", "--nats-creds", "missing.creds")

    def test_the_documented_permissions_are_enough(self):
        permissions = {
            "publish": ["$JS.API.>", "$JS.FC.>", "$KV.gtc.>", "_INBOX.>", "findings", "events.*"],
            "subscribe": ["_INBOX.>", "ask", "ask.*"]}
        users = [{"user": "admin", "password": "admin"},
                 {"user": "aladdin", "password": self.SECRET, "permissions": permissions}]
        self.prepare(f"authorization: {json.dumps({'users': users})}",
                     login={"user": "admin", "pass": "admin"})
        options = ("--gate", "ask", "--findings", "findings", "--lease", "1h")
        url = self.url_with(f"aladdin:{self.SECRET}")
        owner = self.launch(*options, url=url)
        self.assertEqual(self.request(owner, event("pay"))["kind"], "accepted")
        standby = self.launch(*options, url=url)
        standby.wait_for_standby()
        owner.kill()
        self.assertEqual(self.ask_patiently(self.client, event("pay"), "again")["kind"],
                         "violation")
        self.assertEqual(standby.stop(1).totals(), (4, 2))
        self.assertEqual([each.json()["line"] for each in self.stored("FINDINGS")], [2, 4])
        self.assertNotRegex(owner.errors + standby.errors, "(?i)permission")

    def prepare_tls(self, wants_certificate=False, **names):
        for authority in ("ca", "stranger"):
            make_certificate(self.folder, authority)
        make_certificate(self.folder, "server", "ca", **names)
        make_certificate(self.folder, "client", "ca")
        context = ssl.create_default_context(cafile=self.folder / "ca.pem")
        context.check_hostname = not names
        context.load_cert_chain(self.folder / "client.pem", self.folder / "client.key")
        settings = {"cert_file": str(self.folder / "server.pem"), "timeout": PATIENCE,
                    "key_file": str(self.folder / "server.key"),
                    "ca_file": str(self.folder / "ca.pem"), "verify": wants_certificate}
        self.prepare(f"tls: {json.dumps(settings)}", tls=context)

    def test_tls(self):
        self.prepare_tls()
        url = self.server.url.replace("nats:", "tls:")
        # OpenSSL takes this for the system's authorities.
        trusting = {"SSL_CERT_FILE": str(self.folder / "ca.pem")}
        self.assert_admitted("--nats-ca", "ca.pem")
        self.assert_admitted(url=url, environment=trusting)
        self.assert_turned_away("TLS|SSL|certificate", url=url)
        self.assert_turned_away("TLS|SSL|certificate")
        self.assert_turned_away("TLS|SSL|certificate", "--nats-ca", "stranger.pem")
        self.assert_admitted("--nats-ca", "stranger.pem", environment=trusting)
        self.assert_turned_away("missing.pem", "--nats-ca", "missing.pem")

    def test_a_certificate_for_another_host_is_refused(self):
        self.prepare_tls(hosts="DNS:elsewhere.invalid")
        self.assert_turned_away("TLS|SSL|certificate", "--nats-ca", "ca.pem")

    def test_a_client_certificate(self):
        self.prepare_tls(wants_certificate=True)
        key = self.read("client.key").splitlines()[1:2]
        options = ("--nats-ca", "ca.pem", "--nats-cert", "client.pem")
        self.assert_admitted(*options, "--nats-key", "client.key", secrets=key)
        self.assert_turned_away("key", *options, "--nats-key", "stranger.key")
        self.assert_turned_away("--nats-key", *options)
        self.assert_turned_away("TLS|SSL|certificate|connect", "--nats-ca", "ca.pem")

    def test_tls_is_not_dropped_for_a_server_without_it(self):
        self.prepare("")
        make_certificate(self.folder, "ca")
        for arguments in (("--nats-ca", "ca.pem"),
                          ("--nats-cert", "ca.pem", "--nats-key", "ca.key")):
            self.assert_turned_away("TLS|SSL|secure", *arguments)
        self.assert_turned_away("TLS|SSL|secure", url=self.server.url.replace("nats:", "tls:"))
