"""The API's descriptors, compiled from proto/ so that no generated code can go stale."""

import functools
import subprocess
import tempfile
from pathlib import Path

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

PROTO = Path(__file__).resolve().parents[3] / "proto"


@functools.cache
def _compiled():
    sources = [*PROTO.glob("pagewarden/v1/*.proto"), PROTO / "pagewarden/rpc/v1/details.proto"]
    with tempfile.NamedTemporaryFile() as out:
        command = ["protoc", f"-I{PROTO}", "--include_imports", f"-o{out.name}", *sources]
        subprocess.run(command, check=True)
        files = descriptor_pb2.FileDescriptorSet.FromString(out.read()).file
    pool = descriptor_pool.DescriptorPool()
    for file in files:
        pool.Add(file)
    return files, pool, message_factory.MessageFactory(pool)


@functools.cache
def methods():
    """Every RPC of every service: its name to its path and its MethodDescriptorProto."""
    return {
        method.name: (f"/{file.package}.{service.name}/{method.name}", method)
        for file in _compiled()[0]
        for service in file.service
        for method in service.method
    }


@functools.cache
def message_class(full_name):
    _, pool, factory = _compiled()
    return factory.GetPrototype(pool.FindMessageTypeByName(full_name.lstrip(".")))
