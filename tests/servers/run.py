"""Reads real servers through their presets, and through what `probe` and `import` draft.

usage: PAGEWARDEN=build/pagewarden python3 -B tests/servers/run.py [CLASS[.TEST] ...]

Each script beside this file installs, starts and seeds one server. One runs at a time.
"""

import contextlib
import json
import os
import random
import socket
import ssl
import subprocess
import sys
import tempfile
import unittest
import urllib.request
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "drafting"))

from commands import CommandCase, counts, settings

PORTS_PER_SERVER = 8


def free_ports():
    """The first of a run of free ports, below those that the system hands out."""
    while True:
        first = random.randrange(20000, 30000)
        with contextlib.suppress(OSError), contextlib.ExitStack() as held:
            for port in range(first, first + PORTS_PER_SERVER):
                held.enter_context(socket.socket()).bind(("127.0.0.1", port))
            return first


class ServerCase(CommandCase):
    """Runs `script` for the tests of a class. `ids` is what the server was seeded with."""

    script = None
    script_env = ()
    scheme = "http"

    @classmethod
    def setUpClass(cls):
        cls.state = Path(cls.enterClassContext(tempfile.TemporaryDirectory(prefix="server-")))
        cls.port = free_ports()
        cls.url = f"{cls.scheme}://127.0.0.1:{cls.port}"
        server = cls.enterClassContext(
            subprocess.Popen(
                [HERE / cls.script, cls.state, str(cls.port)],
                stdout=subprocess.PIPE,
                text=True,
                env=os.environ | dict(cls.script_env),
            )
        )
        cls.addClassCleanup(server.terminate)
        if not any(line.endswith("ready\n") for line in server.stdout):
            raise AssertionError(f"{cls.script} exited with {server.wait()}")
        cls.ids = (cls.state / "ids.txt").read_text().split()
        cls.token_file = cls.state / "token"
        cls.token = cls.token_file.read_text().strip() if cls.token_file.exists() else None

    def fetch(self, url, body=None):
        """A GET, or a POST of JSON, with the server's token."""
        headers = {"Content-Type": "application/json"}
        handlers = [urllib.request.ProxyHandler({})]
        if url.startswith(self.url):
            headers["Authorization"] = f"Bearer {self.token}"
        if url.startswith("https:"):
            context = ssl.create_default_context(cafile=self.state / "ca.crt")
            handlers.append(urllib.request.HTTPSHandler(context=context))
        request = urllib.request.Request(url, body and json.dumps(body).encode(), headers)
        with urllib.request.build_opener(*handlers).open(request, timeout=60) as response:
            return response.read().decode()

    def assertPaged(self, scan, *path):
        self.assertReadWhole(scan, self.ids, *path)
        self.assertGreater(scan.pages, 1)

    def assertPresetReads(self, source, *path):
        """Whole at the preset's own page size, and at one that takes several pages."""
        self.assertReadWhole(self.scan_source(source), self.ids, *path)
        scan = self.scan_source(source, "--page-size", 40)
        self.assertPaged(scan, *path)
        return scan

    def probe(self, path, *words):
        draft = self.pagewarden("probe", self.url + path, "--name", "items", *words).stdout
        self.assertNotRegex(settings(draft), r"consistency: *\"?stable")
        if self.token:
            self.assertNotIn(self.token, draft)
        return draft

    def assertDraftReads(self, draft, *path):
        self.assertReadWhole(self.scan_draft(draft), self.ids, *path)
        self.assertPaged(self.scan_draft(draft, "--page-size", 40), *path)

    def imported(self, path, *words):
        """Imports the description that the server gives at `path`, and checks the drafts."""
        description = self.file("description.json", self.fetch(self.url + path))
        done = self.pagewarden("import", description, *words)
        drafted, skipped = counts(done)
        print(f"\n{type(self).__name__} {path}: {drafted} drafted, {skipped} skipped", flush=True)
        self.assertNotIn(self.token, done.stdout)
        self.check(done.stdout)
        self.assertEqual(len(self.sources(done.stdout)), drafted)
        return done.stdout


class Django(ServerCase):
    script = "drf.sh"
    styles = ("/page/", "/offset/", "/cursor/")

    def test_preset(self):
        for path in self.styles:
            with self.subTest(path):
                self.assertPaged(self.scan_source({"preset": "drf", "url": self.url + path}), "id")

    def test_probe(self):
        for path in self.styles:
            with self.subTest(path):
                self.assertDraftReads(self.probe(path), "id")


class Registry(ServerCase):
    script = "registry.sh"

    def test_preset(self):
        self.assertPresetReads({"preset": "docker-registry", "url": f"{self.url}/v2/_catalog"})

    def test_probe(self):
        self.assertDraftReads(self.probe("/v2/_catalog"))


class Gitea(ServerCase):
    script = "gitea.sh"
    issues = "/api/v1/repos/seed/demo/issues"

    def test_preset(self):
        auth = {"bearer": {"file": str(self.token_file)}}
        source = {"preset": "gitea", "url": self.url + self.issues, "auth": auth}
        self.assertPresetReads(source, "number")

    def test_probe(self):
        self.assertDraftReads(self.probe(self.issues, "--bearer-file", self.token_file), "number")

    def test_probe_hides_a_token_that_comes_back_in_links(self):
        self.assertIn("env:", self.probe(f"{self.issues}?token={self.token}"))

    def test_import(self):
        words = ("--base-url", f"{self.url}/api/v1", "--bearer-file", self.token_file)
        draft = self.imported("/swagger.v1.json", *words)
        scan = self.scan_draft(draft, "owner=seed", "repo=demo", name="issue_list_issues")
        self.assertPaged(scan, "number")


class Kubernetes(ServerCase):
    script = "kube.sh"
    # The watch cache would go on serving a snapshot that etcd has dropped.
    script_env = (("WATCH_CACHE", "false"),)
    scheme = "https"
    maps = "/api/v1/namespaces/demo/configmaps"
    name = ("metadata", "name")

    def source(self):
        return {
            "preset": "kubernetes",
            "url": self.url + self.maps,
            "auth": {"bearer": {"file": str(self.token_file)}},
            "tls": {"ca_file": str(self.state / "ca.crt")},
        }

    def access(self):
        return "--bearer-file", self.token_file, "--ca-file", self.state / "ca.crt"

    def test_preset(self):
        scan = self.assertPresetReads(self.source(), *self.name)
        self.assertEqual((scan.consistency, scan.status["exhaustive"]), ("SNAPSHOT", True))

    def test_compaction_expires_the_cursor(self):
        server = ("--server", self.serve(sources={"items": self.source()}).address)
        first = self.walk("scan", "items", "--page-size", 40, "--max-pages", 1, *server)
        self.assertEqual(first.values(*self.name), self.ids[:40])

        written = self.fetch(f"{self.url}/api/v1/namespaces", {"metadata": {"name": "later"}})
        revision = json.loads(written)["metadata"]["resourceVersion"]
        etcd = f"http://127.0.0.1:{self.port + 1}"
        self.fetch(f"{etcd}/v3/kv/compaction", {"revision": revision, "physical": True})

        scan_id = first.report["scan_id"]
        rest = self.walk("resume", scan_id, "--all", "--purpose", "read the rest", *server)
        self.assertPartial(rest, "CURSOR_EXPIRED")
        self.assertEqual(rest.status["stop"]["upstream_status"], 410)
        # The error holds a token that would go on outside the snapshot.
        self.assertEqual(rest.records, [])

    def test_probe(self):
        self.assertDraftReads(self.probe(self.maps, *self.access()), *self.name)

    def test_import(self):
        for path in ("/openapi/v2", "/openapi/v3/api/v1"):
            with self.subTest(path):
                draft = self.imported(path, "--base-url", self.url, *self.access())
                words = ("namespace=demo", "--page-size", 40)
                scan = self.scan_draft(draft, *words, name="list_core_v1_namespaced_config_map")
                self.assertPaged(scan, *self.name)


class S3(ServerCase):
    script = "seaweedfs.sh"

    def signed(self, secret=None):
        access, real_secret = self.token.split(":")
        self.env |= {"ACCESS": access, "SECRET": secret or real_secret}
        keys = {"access_key": {"env": "ACCESS"}, "secret_key": {"env": "SECRET"}}
        auth = {"aws_sigv4": keys | {"region": "us-east-1"}}
        return {"preset": "s3", "url": f"{self.url}/private", "auth": auth}

    def test_signed(self):
        self.assertPresetReads(self.signed(), "Key")

    def test_signed_query_that_needs_escapes(self):
        scan = self.scan_source(self.signed() | {"query": {"start-after": "data/a b+c~*é"}})
        self.assertReadWhole(scan, self.ids, "Key")

    def test_last_page_of_one_key(self):
        scan = self.scan_source(self.signed(), "--page-size", len(self.ids) - 1)
        self.assertPaged(scan, "Key")

    def test_prefix_with_no_keys(self):
        scan = self.scan_source(self.signed() | {"query": {"prefix": "nothing/"}})
        self.assertReadWhole(scan, [])

    def test_wrong_secret_is_denied(self):
        self.assertPartial(self.scan_source(self.signed("wrong")), "UPSTREAM_DENIED")

    def test_anonymous(self):
        self.assertPresetReads({"preset": "s3", "url": f"{self.url}/public"}, "Key")


class Mcp(ServerCase):
    script = "mcp.sh"

    def source(self, path, kind="resources"):
        return {"preset": "mcp", "url": self.url + path, "list": kind, "id": "/uri"}

    def test_events_and_a_session(self):
        self.assertPaged(self.scan_source(self.source("/mcp")), "uri")

    def test_json_and_no_session(self):
        self.assertPaged(self.scan_source(self.source("/mcp-json")), "uri")

    def test_list_that_the_server_lacks_is_not_empty(self):
        self.assertPartial(self.scan_source(self.source("/mcp", "tools")), "UPSTREAM_REJECTED")


if __name__ == "__main__":
    unittest.main(verbosity=2)
