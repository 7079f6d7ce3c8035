"""Each overlay's containers, run as processes from their own arguments, environment and files.

Only this is changed, so that they can run on loopback:

- Mount paths lead into a temporary folder.
- 0.0.0.0 and the ports become 127.0.0.1 and free ports.
- The names of Redis and of the example upstream become the addresses of local ones.
- For the external Redis, SSL_CERT_FILE puts a throwaway authority in place of the system's roots.
"""

import os
import re
import secrets
import ssl
import subprocess
import sys
import unittest

from manifests import ROOT, container_of, documented_secrets, pod_of, render

sys.path.insert(0, str(ROOT / "tests/fleet"))

from harness.caller import Caller, outcome
from harness.case import FleetCase
from harness.certificates import Authority
from harness.fetch import fetch
from harness.process import Process, reserve_port
from harness.redis_server import RedisServer
from harness.service import binary
from harness.waiting import PATIENCE, wait_until


class Container(Process):
    """Does a kubelet's part for the one container of a workload."""

    def __init__(self, overlay, workload, secrets, changes):
        super().__init__()
        self.spec = container_of(workload)
        mounts = {mount["name"]: mount["mountPath"] for mount in self.spec["volumeMounts"]}
        self._changes = changes | {path: str(self.folder / name) for name, path in mounts.items()}
        for name in mounts:
            (self.folder / name).mkdir()

        def config_map(reference):
            files = overlay.get("ConfigMap", reference["name"])["data"]
            return {key: self.localised(text) for key, text in files.items()}

        for volume in pod_of(workload)["volumes"]:
            secret = volume.get("secret")
            files = secrets[secret["secretName"]] if secret else config_map(volume["configMap"])
            for key, text in files.items():
                (self.folder / volume["name"] / key).write_text(text)
        self.env = {}
        for variable in self.spec["env"]:
            ((kind, reference),) = variable["valueFrom"].items()
            values = secrets[reference["name"]] if kind == "secretKeyRef" else config_map(reference)
            self.env[variable["name"]] = values[reference["key"]]

    def localised(self, text):
        # One pass, so that no replacement is replaced again.
        pattern = "|".join(map(re.escape, sorted(self._changes, key=len, reverse=True)))
        return re.sub(pattern, lambda match: self._changes[match[0]], text)

    def command(self, words):
        return [re.sub(r"\$\((\w+)\)", lambda m: self.env[m[1]], self.localised(w)) for w in words]

    def start(self, is_started, entrypoint=()):
        words = [*self.spec.get("command", entrypoint), *self.spec["args"]]
        self.launch(self.command(words), is_started, self.env)


class Running(FleetCase):
    def setUp(self):
        self.authority = Authority("cluster")
        self.pair = self.authority.issue_for_server()
        self.secrets = {
            name: {key: secrets.token_hex(32) for key in keys}
            for name, keys in documented_secrets().items()
        }
        self.secrets["pagewarden-tls"] = {
            "tls.crt": self.pair.certificate,
            "tls.key": self.pair.key,
        }
        self.tokens = self.secrets["pagewarden"]
        self.ports = {name: self.enterContext(reserve_port()) for name in ("grpc", "http", "redis")}

    def container(self, overlay, kind, name, changes):
        overlay = render(overlay)
        return self.enterContext(Container(overlay, overlay.get(kind, name), self.secrets, changes))

    def start_service(self, overlay, redis_addresses, env=None):
        changes = {
            "0.0.0.0:7420": f"127.0.0.1:{self.ports['grpc']}",
            "0.0.0.0:7421": f"127.0.0.1:{self.ports['http']}",
            "https://api.example.com": self.upstream.url,
        }
        self.service = self.container(
            overlay, "Deployment", "pagewarden", changes | redis_addresses
        )
        self.service.env |= env or {}
        # A name that was not replaced must not be looked up.
        self.assertRegex(self.service.env["REDIS_URL"], r"^rediss?://127\.0\.0\.1:\d+$")
        self.assertIn(
            self.upstream.url, (self.service.folder / "config/pagewarden.yaml").read_text()
        )
        self.service.start(lambda: self.passes("startupProbe"), [binary()])

    def get(self, path, port="http", scheme="HTTPS", **options):
        tls = ssl.create_default_context(cadata=self.authority.certificate)
        return fetch(f"{scheme.lower()}://127.0.0.1:{self.ports[port]}{path}", tls=tls, **options)

    def passes(self, probe):
        try:
            # A kubelet names the pod by its address.
            reply = self.get(
                **self.service.spec[probe]["httpGet"], headers={"Host": "192.0.2.7:7421"}
            )
        except ConnectionRefusedError:
            return False
        return reply.status == 200

    def caller(self, token=None):
        address = f"127.0.0.1:{self.ports['grpc']}"
        caller = Caller(address, self.tokens.get(token), self.authority.trusted_by())
        self.addCleanup(caller.close)
        return caller

    def assertServes(self):
        """Returns the id of the scan that it made."""
        wait_until(lambda: self.passes("readinessProbe"), "readiness")
        self.assertTrue(self.passes("livenessProbe"))
        self.assertEqual(outcome(self.caller().ListSources), "UNAUTHENTICATED")
        agent = self.caller("agent-token")
        scan = agent.start(query={"page_size": 10})
        self.assertEqual(agent.read(scan.next_ref)[0], self.upstream.ids())
        self.assertEqual(
            {r.bearer for r in self.upstream.requests}, {self.tokens["upstream-token"]}
        )
        self.assertEqual(self.caller("operator-token").status(scan.scan_id).progress.pages, 3)
        self.assertEqual(self.get("/metrics").status, 401)
        self.assertEqual(self.get("/metrics", token=self.tokens["metrics-token"]).status, 200)
        self.assertNotRegex(self.service.log, "noeviction|in the clear|may scan all")
        return scan.scan_id

    def test_own_redis(self):
        port = str(self.ports["redis"])
        self.start_service("own-redis", {"pagewarden-redis:6379": f"127.0.0.1:{port}"})
        self.assertFalse(self.passes("readinessProbe"))
        self.assertTrue(self.passes("livenessProbe"))

        changes = {"0.0.0.0": "127.0.0.1", "6379": port}
        redis = self.container("own-redis", "StatefulSet", "pagewarden-redis", changes)
        probe = redis.command(redis.spec["readinessProbe"]["exec"]["command"])

        def redis_is_ready(env=redis.env):
            run = subprocess.run(
                probe, env=os.environ | env, capture_output=True, timeout=PATIENCE, check=False
            )
            return run.returncode == 0

        redis.start(redis_is_ready)
        self.assertFalse(redis_is_ready(env={}), "Redis answers without its password")
        scan_id = self.assertServes()

        redis.kill()
        self.assertTrue(list((redis.folder / "data").rglob("*.aof")))
        redis.start(redis_is_ready)
        agent = self.caller("agent-token")
        wait_until(lambda: outcome(agent.Report, scan_id=scan_id) != "STORE_UNAVAILABLE", "Redis")
        self.assertEqual(agent.status(scan_id).progress.pages, 3)
        self.assertEqual(self.service.terminate(), 0)

    def test_external_redis(self):
        redis = RedisServer(
            tls=True,
            tls_cert_file=self.file("redis.crt", self.pair.certificate),
            tls_key_file=self.file("redis.key", self.pair.key),
            tls_auth_clients="no",
            requirepass=self.secrets["pagewarden-redis"]["password"],
        )
        self.enterContext(redis)
        roots = {"SSL_CERT_FILE": self.file("roots.crt", self.authority.certificate)}
        self.start_service("external-redis", {"redis.example.com:6380": redis.address}, roots)
        self.assertServes()
        self.assertEqual(self.service.terminate(), 0)


if __name__ == "__main__":
    unittest.main()
