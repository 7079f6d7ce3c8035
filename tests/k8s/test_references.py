"""Every name in the manifests leads somewhere. An API server checks none of this."""

import unittest
import urllib.parse

import yaml
from manifests import OVERLAYS, container_of, documented_secrets, pod_of, ports_of, render


def values_at(key, node):
    """Every value of this key, at any depth."""
    if isinstance(node, dict):
        if key in node:
            yield node[key]
        node = list(node.values())
    if isinstance(node, list):
        for child in node:
            yield from values_at(key, child)


class References:
    def setUp(self):
        self.overlay = render(self.name)
        self.deployment = self.overlay.get("Deployment", "pagewarden")
        (config,) = (
            volume for volume in pod_of(self.deployment)["volumes"] if "configMap" in volume
        )
        files = self.overlay.get("ConfigMap", config["configMap"]["name"])["data"]
        self.config = yaml.safe_load(files["pagewarden.yaml"])

    def only_match(self, labels):
        matches = self.overlay.selected_by(labels)
        self.assertEqual(len(matches), 1, labels)
        return matches[0]

    def keys_of(self, volume):
        if "secret" in volume:
            return documented_secrets()[volume["secret"]["secretName"]]
        return self.overlay.get("ConfigMap", volume["configMap"]["name"])["data"]

    def redis_url(self):
        (reference,) = values_at("configMapKeyRef", self.deployment)
        url = self.overlay.get("ConfigMap", reference["name"])["data"][reference["key"]]
        return urllib.parse.urlsplit(url)

    def test_a_workload_selects_and_spreads_its_own_pods(self):
        for workload in self.overlay.workloads():
            for labels in values_at("matchLabels", workload):
                self.assertIs(self.only_match(labels), workload)

    def test_a_service_reaches_the_ports_of_one_workload(self):
        for service in self.overlay.all("Service"):
            ports = ports_of(self.only_match(service["spec"]["selector"]))
            for port in service["spec"]["ports"]:
                # A headless Service translates no port.
                self.assertEqual(ports[port["targetPort"]], port["port"])

    def test_grpc_has_both_kinds_of_service_and_connections_that_end(self):
        self.assertEqual(
            self.overlay.get("Service", "pagewarden-headless")["spec"]["clusterIP"], "None"
        )
        self.assertNotIn("clusterIP", self.overlay.get("Service", "pagewarden")["spec"])
        self.assertIn("max_connection_age", self.config)

    def test_the_service_listens_on_its_containers_ports(self):
        ports = ports_of(self.deployment)
        self.assertEqual(self.config["listen"], f"0.0.0.0:{ports['grpc']}")
        self.assertEqual(self.config["http_listen"], f"0.0.0.0:{ports['http']}")

    def test_a_probe_names_a_port_of_its_container(self):
        for workload in self.overlay.workloads():
            for port in values_at("port", container_of(workload)):
                self.assertIn(port, ports_of(workload))

    def test_the_autoscaler_alone_sizes_the_deployment(self):
        (autoscaler,) = (each["spec"] for each in self.overlay.all("HorizontalPodAutoscaler"))
        target = autoscaler["scaleTargetRef"]
        self.assertIs(self.overlay.get(target["kind"], target["name"]), self.deployment)
        self.assertEqual(target["apiVersion"], self.deployment["apiVersion"])
        self.assertNotIn("replicas", self.deployment["spec"])
        # Utilization is a share of the request.
        for resource in values_at("resource", autoscaler):
            self.assertIn(resource["name"], container_of(self.deployment)["resources"]["requests"])

    def test_the_disruption_budget_covers_the_deployment(self):
        (budget,) = self.overlay.all("PodDisruptionBudget")
        self.assertIs(self.only_match(budget["spec"]["selector"]["matchLabels"]), self.deployment)

    def test_the_grace_period_outlasts_the_pause_and_the_drain(self):
        pause = container_of(self.deployment)["lifecycle"]["preStop"]["sleep"]["seconds"]
        self.assertGreater(pod_of(self.deployment)["terminationGracePeriodSeconds"], pause + 4)

    def test_network_policies_open_every_port_of_every_workload_and_no_other(self):
        opened = {}
        for policy in self.overlay.all("NetworkPolicy"):
            for selector in values_at("podSelector", policy):
                self.only_match(selector["matchLabels"])
            workload = self.only_match(policy["spec"]["podSelector"]["matchLabels"])
            ports = opened.setdefault(workload["metadata"]["name"], set())
            ports.update(values_at("port", policy["spec"].get("ingress")))
        declared = {w["metadata"]["name"]: set(ports_of(w)) for w in self.overlay.workloads()}
        self.assertEqual(opened, declared)

    def test_the_way_to_redis_is_open(self):
        policy = self.overlay.get("NetworkPolicy", "pagewarden-to-redis")["spec"]
        self.assertIs(self.only_match(policy["podSelector"]["matchLabels"]), self.deployment)
        self.assertEqual(list(values_at("port", policy["egress"])), [self.redis_url().port])

    def test_every_volume_is_mounted_and_every_mount_has_a_volume(self):
        for workload in self.overlay.workloads():
            volumes = pod_of(workload)["volumes"]
            claims = [each["metadata"] for each in workload["spec"].get("volumeClaimTemplates", [])]
            self.assertCountEqual(
                [mount["name"] for mount in container_of(workload)["volumeMounts"]],
                [each["name"] for each in volumes + claims],
            )
            for volume in volumes:
                self.assertTrue(self.keys_of(volume))

    def test_every_variable_has_its_key(self):
        for reference in values_at("secretKeyRef", self.overlay.objects):
            self.assertIn(reference["key"], documented_secrets()[reference["name"]])
        for reference in values_at("configMapKeyRef", self.overlay.objects):
            self.assertIn(
                reference["key"], self.overlay.get("ConfigMap", reference["name"])["data"]
            )

    def test_the_configuration_reads_exactly_the_documented_secrets(self):
        mounts = {m["name"]: m["mountPath"] for m in container_of(self.deployment)["volumeMounts"]}
        volumes = [volume for volume in pod_of(self.deployment)["volumes"] if "secret" in volume]
        self.assertCountEqual(values_at("secretName", volumes), documented_secrets())
        self.assertCountEqual(
            [*values_at("file", self.config), *self.config["tls"].values()],
            [f"{mounts[each['name']]}/{key}" for each in volumes for key in self.keys_of(each)],
        )

    def test_no_secret_is_shipped(self):
        self.assertEqual(self.overlay.all("Secret"), [])
        self.assertIsNone(self.redis_url().password)


class OwnRedis(References, unittest.TestCase):
    name = "own-redis"

    def test_the_url_names_the_stateful_sets_service(self):
        (redis,) = self.overlay.all("StatefulSet")
        url = self.redis_url()
        self.assertEqual(redis["spec"]["serviceName"], url.hostname)
        self.assertIs(
            self.only_match(self.overlay.get("Service", url.hostname)["spec"]["selector"]), redis
        )
        self.assertEqual(url.port, ports_of(redis)["redis"])


class ExternalRedis(References, unittest.TestCase):
    name = "external-redis"


class Overlays(unittest.TestCase):
    def test_each_is_checked(self):
        self.assertCountEqual([case.name for case in References.__subclasses__()], OVERLAYS)


if __name__ == "__main__":
    unittest.main()
