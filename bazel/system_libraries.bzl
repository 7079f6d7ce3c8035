"""A repository with a target for each library of the system. Their headers are on the compiler's own path."""

def _system_libraries(context):
    flags = dict(context.attr.linker_flags)
    for name, modules in context.attr.pkg_config.items():
        found = context.execute(["pkg-config", "--libs"] + modules)
        if found.return_code != 0:
            fail("a package is missing; ./dev has the list.", found.stderr)
        flags[name] = [flag for flag in found.stdout.strip().split(" ") if flag]
    context.file("BUILD.bazel", "".join([
        'cc_library(name = %r, linkopts = %r, visibility = ["//visibility:public"])\n' % entry
        for entry in flags.items()
    ]))

system_libraries = repository_rule(
    implementation = _system_libraries,
    attrs = {
        "linker_flags": attr.string_list_dict(doc = "For libraries that pkg-config does not know."),
        "pkg_config": attr.string_list_dict(doc = "The modules behind each target."),
    },
    local = True,
)
