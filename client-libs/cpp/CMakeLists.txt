# Builds on its own, or as part of the service, which uses it too.
cmake_minimum_required(VERSION 3.25)
project(pagewarden_client VERSION 0.1.0 LANGUAGES C CXX)

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
find_package(absl CONFIG REQUIRED)
find_package(Protobuf REQUIRED)
find_package(gRPC CONFIG REQUIRED)
# On its own it reads the copies in cmake/ and proto/, which dev.sh keeps current.
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Protos.cmake)
endif()

generate_protos(message_sources stub_sources pagewarden/v1/*.proto pagewarden/rpc/v1/*.proto)

# Apart from the stubs, so that the service's core can have the messages without gRPC.
add_library(pagewarden_messages STATIC ${message_sources})
target_include_directories(pagewarden_messages SYSTEM PUBLIC $<BUILD_INTERFACE:${generated}>)
target_link_libraries(pagewarden_messages PUBLIC protobuf::libprotobuf)
target_compile_features(pagewarden_messages PUBLIC cxx_std_20)
# Clang 18 changed how some templates are mangled, and Debian 12's abseil has the old names.
target_compile_options(pagewarden_messages PUBLIC $<$<CXX_COMPILER_ID:Clang>:-fclang-abi-compat=17>)

file(GLOB sources CONFIGURE_DEPENDS src/*.cc)
add_library(pagewarden_client STATIC ${sources} ${stub_sources})
target_include_directories(pagewarden_client PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(pagewarden_client PUBLIC pagewarden_messages gRPC::grpc++ absl::statusor absl::time)

set_target_properties(pagewarden_messages PROPERTIES EXPORT_NAME messages POSITION_INDEPENDENT_CODE ON)
set_target_properties(pagewarden_client PROPERTIES EXPORT_NAME client POSITION_INDEPENDENT_CODE ON)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME client)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/pagewarden)
write_basic_package_version_file(pagewarden-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(TARGETS pagewarden_client pagewarden_messages EXPORT pagewarden-targets INCLUDES DESTINATION include)
install(EXPORT pagewarden-targets NAMESPACE pagewarden:: DESTINATION ${package_folder})
install(FILES pagewarden-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/pagewarden-config-version.cmake
        DESTINATION ${package_folder})
install(DIRECTORY include/pagewarden DESTINATION include)
install(DIRECTORY ${generated}/pagewarden/v1 DESTINATION include/pagewarden FILES_MATCHING PATTERN *.h)
