"""Each target takes the files of its folder, so a new file needs no entry anywhere."""

load("@rules_cc//cc:defs.bzl", "cc_library")

def layer(name, used_by, deps, exclude = []):
    """A folder of service/.

    Args:
      name: the folder's.
      used_by: the other folders of service/ that may depend on it. Tests always may.
      deps: as in cc_library.
      exclude: sources that are not part of it.
    """
    cc_library(
        name = name,
        srcs = native.glob(["**/*.cc"], exclude = exclude),
        hdrs = native.glob(["**/*.h"]),
        local_defines = ['PAGEWARDEN_VERSION=\\"%s\\"' % native.module_version()],
        visibility = ["//service/%s:__pkg__" % user for user in used_by] + ["//tests:__pkg__"],
        deps = deps,
    )

def proto_code(name, patterns, deps, visibility, stubs = False):
    """The C++ that protoc writes for some files of proto/.

    Args:
      name: the library's.
      patterns: of the files.
      deps: as in cc_library.
      visibility: as in cc_library.
      stubs: whether to write gRPC's stubs in place of the messages.
    """
    protos = native.glob(patterns)
    stems = [proto.removesuffix(".proto") + (".grpc.pb" if stubs else ".pb") for proto in protos]
    sources = [stem + ".cc" for stem in stems]
    headers = [stem + ".h" for stem in stems]
    output = "--plugin=protoc-gen-grpc=$$(command -v grpc_cpp_plugin) --grpc_out" if stubs else "--cpp_out"
    native.genrule(
        name = name + "_code",
        srcs = native.glob(["**/*.proto"]),
        outs = sources + headers,
        cmd = "protoc -I%s %s=$(RULEDIR) %s" % (native.package_name(), output, " ".join(protos)),
    )
    cc_library(name = name, srcs = sources, hdrs = headers, includes = ["."], visibility = visibility, deps = deps)
