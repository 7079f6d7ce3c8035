"""What an overlay renders, and the secrets that docs/kubernetes.md tells an operator to make."""

import functools
import re
import subprocess
from pathlib import Path

import yaml

ROOT = Path(__file__).resolve().parents[2]
OVERLAYS = sorted(path.name for path in (ROOT / "k8s/overlays").iterdir())


class Overlay:
    def __init__(self, name):
        command = ["kubectl", "kustomize", ROOT / "k8s/overlays" / name]
        self.objects = list(yaml.safe_load_all(subprocess.check_output(command, timeout=60)))

    def all(self, *kinds):
        return [each for each in self.objects if each["kind"] in kinds]

    def get(self, kind, name):
        for each in self.all(kind):
            if each["metadata"]["name"] == name:
                return each
        raise AssertionError(f"there is no {kind} named {name}")

    def workloads(self):
        return self.all("Deployment", "StatefulSet")

    def selected_by(self, labels):
        """The workloads whose pods have all these labels."""
        return [
            each
            for each in self.workloads()
            if labels.items() <= each["spec"]["template"]["metadata"]["labels"].items()
        ]


render = functools.cache(Overlay)


def pod_of(workload):
    return workload["spec"]["template"]["spec"]


def container_of(workload):
    (container,) = pod_of(workload)["containers"]
    return container


def ports_of(workload):
    return {port["name"]: port["containerPort"] for port in container_of(workload)["ports"]}


def documented_secrets():
    """Each secret's name, and its keys."""
    text = (ROOT / "docs/kubernetes.md").read_text().replace("\\\n", "")
    return {
        name: ["tls.crt", "tls.key"] if kind == "tls" else re.findall(r"literal=([^=]+)=", flags)
        for kind, name, flags in re.findall(r"create secret (\w+) (\S+)(.*)", text)
    }
