include(CMakeFindDependencyMacro)
enable_language(C)  # gRPC's own package needs it.
find_dependency(absl CONFIG)
find_dependency(Protobuf)
find_dependency(gRPC CONFIG)
include(${CMAKE_CURRENT_LIST_DIR}/pagewarden-targets.cmake)
