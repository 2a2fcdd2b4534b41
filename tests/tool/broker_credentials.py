"""Throwaway certificates and NATS identities for the tests' own servers, made with openssl."""
import base64
import binascii
import json
import subprocess


def openssl(folder, *arguments):
    return subprocess.run(["openssl", *arguments], cwd=folder, check=True,
                          capture_output=True).stdout


def make_certificate(folder, name, authority=None, hosts="IP:127.0.0.1"):
    """Write NAME.pem and NAME.key. Without an authority to sign it, it is one."""
    signing = ("-CA", f"{authority}.pem", "-CAkey", f"{authority}.key",
               "-addext", f"subjectAltName={hosts}",
               "-addext", "basicConstraints=CA:FALSE") if authority else (
        "-addext", "keyUsage=keyCertSign")  # which Python 3.13 demands of an authority
    openssl(folder, "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1",
            "-nodes", "-days", "2", "-subj", f"/CN={name}", "-keyout", f"{name}.key",
            "-out", f"{name}.pem", *signing)


def nkey_text(data):
    checksum = binascii.crc_hqx(data, 0).to_bytes(2, "little")
    return base64.b32encode(data + checksum).decode().rstrip("=")


def url_base64(data):
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


class Identity:
    """An Ed25519 key pair, in the encoding that NATS calls an nkey."""

    def __init__(self, folder, name, kind):
        """`kind` is operator, account or user."""
        self.folder, self.name, self.kind = folder, name, kind
        openssl(folder, "genpkey", "-algorithm", "ed25519", "-out", f"{name}.key")
        private, public = (
            openssl(folder, "pkey", "-in", f"{name}.key", "-outform", "DER", *part)[-32:]
            for part in ((), ("-pubout",)))
        # In base 32 a key starts with its kind's initial, and a seed has an S before that.
        letter = ord(kind[0]) - ord("a")
        self.public = nkey_text(bytes([letter << 3]) + public)
        self.seed = nkey_text(bytes([18 << 3 | letter >> 2, (letter & 3) << 6]) + private)

    def vouch_for(self, subject, **claims):
        """A JWT."""
        header = {"typ": "JWT", "alg": "ed25519-nkey"}
        body = {"iss": self.public, "sub": subject.public, "name": subject.name, "iat": 1,
                "nats": {"type": subject.kind, "version": 2, **claims}}
        signed = ".".join(url_base64(json.dumps(each).encode()) for each in (header, body))
        (self.folder / "claims").write_text(signed)
        signature = openssl(self.folder, "pkeyutl", "-sign", "-rawin", "-inkey",
                            f"{self.name}.key", "-in", "claims")
        return f"{signed}.{url_base64(signature)}"


class Operator:
    """One account with JetStream, as the server's `configuration`, and users for it."""

    UNLIMITED = dict.fromkeys(("subs", "data", "payload"), -1)

    def __init__(self, folder):
        self.folder = folder
        operator = Identity(folder, "operator", "operator")
        system, self.account = (Identity(folder, name, "account") for name in ("system", "shop"))
        limits = {**self.UNLIMITED, **dict.fromkeys(
            ("conn", "mem_storage", "disk_storage", "streams", "consumer"), -1)}
        self.configuration = (
            f'operator: "{operator.vouch_for(operator)}"\nsystem_account: "{system.public}"\n'
            f'resolver: MEMORY\nresolver_preload {{\n'
            f'"{system.public}": "{operator.vouch_for(system)}"\n'
            f'"{self.account.public}": "{operator.vouch_for(self.account, limits=limits)}"\n}}')

    def new_user(self, name, **claims):
        """Its JWT and its seed."""
        user = Identity(self.folder, name, "user")
        return self.account.vouch_for(user, **self.UNLIMITED, **claims), user.seed


def creds_file(jwt, seed):
    return (f"-----BEGIN NATS USER JWT-----\n{jwt}\n------END NATS USER JWT------\n\n"
            f"-----BEGIN USER NKEY SEED-----\n{seed}\n------END USER NKEY SEED------\n")
