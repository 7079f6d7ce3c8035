"""Starts the service from the configurations that the package and compose.yaml ship.

Only addresses and folders are changed, so that everything stays on loopback.
"""

import os
import shlex
import subprocess
import sys
import unittest
from pathlib import Path
from unittest import mock

import yaml

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests/fleet"))

from harness.case import FleetCase
from harness.redis_server import RedisServer
from harness.service import Service, binary
from harness.waiting import PATIENCE, wait_until

SAMPLE = ROOT / "packaging/pagewarden.yaml"
COMPOSE = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]
SECRETS = {"PAGEWARDEN_KEY": "ab" * 32, "PAGEWARDEN_TOKEN": "a-token-for-the-operator"}
FREE_PORTS = {"listen": "127.0.0.1:0", "http_listen": "127.0.0.1:0"}


def succeeds(*command):
    return subprocess.run(command, timeout=PATIENCE, check=False).returncode == 0


def source_names(caller):
    return [source.name for source in caller.ListSources().sources]


class Sample(FleetCase):
    def test_it_is_valid_and_serves_on_a_private_redis(self):
        self.assertTrue(succeeds(binary(), "check", "--config", SAMPLE))
        config = yaml.safe_load(SAMPLE.read_text()) | FREE_PORTS | {"data_dir": str(self.folder)}
        service = self.enterContext(Service(**config))
        self.assertEqual(source_names(service.caller()), ["projects"])
        self.assertTrue((self.folder / "appendonlydir").is_dir())

    def test_the_unit_gives_it_its_folder(self):
        lines = (ROOT / "packaging/pagewarden.service").read_text().splitlines()
        unit = dict(line.split("=", 1) for line in lines if "=" in line)
        data_dir = yaml.safe_load(SAMPLE.read_text())["data_dir"]
        self.assertEqual(data_dir, f"/var/lib/{unit['StateDirectory']}")


class Compose(FleetCase):
    def setUp(self):
        self.app = COMPOSE["pagewarden"]
        passed = {name: SECRETS[name] for name in self.app["environment"]}
        self.enterContext(mock.patch.dict(os.environ, passed))
        folder, target, _ = self.app["volumes"][0].split(":")
        self.assertEqual(target, "/etc/pagewarden")
        self.path = ROOT / folder / "pagewarden.yaml"
        self.config = yaml.safe_load(self.path.read_text())

    def start(self):
        words = COMPOSE["redis"]["command"][1:]
        settings = {name[2:]: shlex.quote(value) for name, value in zip(words[::2], words[1::2])}
        redis = self.enterContext(RedisServer(**settings))
        return redis, self.serve(**self.config | FREE_PORTS | {"redis": redis.config()})

    def test_it_is_valid_and_its_addresses_match(self):
        self.assertTrue(succeeds(binary(), "check", "--config", self.path))
        self.assertEqual(self.config["redis"]["url"], "redis://redis:6379")
        ports = [self.config[key].removeprefix("0.0.0.0:") for key in FREE_PORTS]
        self.assertEqual(self.app["ports"], [f"127.0.0.1:{port}:{port}" for port in ports])
        self.assertNotIn("ports", COMPOSE["redis"])

    def test_it_serves_only_the_holder_of_the_token(self):
        redis, service = self.start()
        self.assertEqual(redis.info()["maxmemory_policy"], "noeviction")
        self.assertEqual(redis.info()["aof_enabled"], "1")
        operator = service.caller(token=SECRETS["PAGEWARDEN_TOKEN"])
        self.assertEqual(source_names(operator), ["projects"])
        with self.assertRefused("UNAUTHENTICATED"):
            service.caller().ListSources()

    def test_the_health_checks_follow_redis(self):
        redis, service = self.start()
        port = service.events("listening")[-1]["http"].rpartition(":")[2]
        ours = [word.replace("7421", port) for word in self.app["healthcheck"]["test"][1:]]
        ping = COMPOSE["redis"]["healthcheck"]["test"][1]
        theirs = ["sh", "-c", ping.replace("redis-cli", f"redis-cli -p {redis.port}")]
        wait_until(lambda: succeeds(*ours), "the service to be healthy")
        self.assertTrue(succeeds(*theirs))
        redis.kill()
        wait_until(lambda: not succeeds(*ours), "the service to be unhealthy")
        self.assertFalse(succeeds(*theirs))


if __name__ == "__main__":
    unittest.main()
