cmake_minimum_required(VERSION 3.25)
project(pagewarden VERSION 0.1.0 LANGUAGES C CXX)

option(PAGEWARDEN_TESTS "Build the tests" OFF)
option(PAGEWARDEN_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(PAGEWARDEN_FUZZ "Build for libFuzzer, with those sanitizers" OFF)
option(PAGEWARDEN_TSAN "Build with ThreadSanitizer" OFF)

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Protos.cmake)

# The sources of some folders. A new file needs no entry here.
function(sources_in result)
  list(TRANSFORM ARGN APPEND "/*.cc" OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${patterns})
  set(${result} ${files} PARENT_SCOPE)
endfunction()

add_subdirectory(client-libs/cpp)

generate_protos(stored_sources no_stubs pagewarden/stored/v1/*.proto)
add_library(pagewarden_stored STATIC ${stored_sources})
target_link_libraries(pagewarden_stored PUBLIC pagewarden_messages)

# The rules: no socket, clock or random generator.
sources_in(core_sources service/base service/reduce service/source service/scan service/worklist
           service/access service/ask)
add_library(pagewarden_core STATIC ${core_sources})
target_include_directories(pagewarden_core PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(pagewarden_core
  PUBLIC pagewarden_stored absl::flat_hash_map absl::flat_hash_set absl::statusor absl::str_format
         absl::strings absl::time
  PRIVATE Boost::headers CURL::libcurl OpenSSL::Crypto PkgConfig::LZ4 PkgConfig::RE2 PkgConfig::SODIUM
          PkgConfig::XXHASH simdjson::simdjson ZLIB::ZLIB)
target_precompile_headers(pagewarden_core PRIVATE <cmake/core_pch.h>)

# What runs the rules: Redis, upstream transfers, configuration, the engine and the front doors.
sources_in(engine_sources service/io service/store service/upstream service/config service/engine
           service/formats service/sql service/draft service/api service/cli)
list(FILTER engine_sources EXCLUDE REGEX "/main\\.cc$")
add_library(pagewarden_engine STATIC ${engine_sources})
target_link_libraries(pagewarden_engine
  PUBLIC pagewarden_client pagewarden_core Boost::headers
  PRIVATE CLI11::CLI11 gRPC::grpc++_reflection CURL::libcurl OpenSSL::SSL ${CSV_LIBRARY} pugixml::pugixml
          PkgConfig::HIREDIS PkgConfig::PROMETHEUS PkgConfig::RE2 PkgConfig::SODIUM PkgConfig::SQLITE yaml-cpp ZLIB::ZLIB)
target_compile_definitions(pagewarden_engine PUBLIC PAGEWARDEN_VERSION="${PROJECT_VERSION}")
target_precompile_headers(pagewarden_engine PRIVATE <cmake/core_pch.h> <boost/asio/awaitable.hpp>)

# Scripts, presets and the dashboard are built into the program.
file(GLOB_RECURSE embedded_files CONFIGURE_DEPENDS service/*)
list(FILTER embedded_files INCLUDE REGEX "\\.(css|html|js|json|lua|svg|yaml)$")
add_custom_command(OUTPUT ${generated}/embedded.inc
  COMMAND ${PROJECT_SOURCE_DIR}/tools/embed.sh ${generated}/embedded.inc ${embedded_files}
  DEPENDS tools/embed.sh ${embedded_files})
target_sources(pagewarden_engine PRIVATE ${generated}/embedded.inc)

add_executable(pagewarden service/cli/main.cc)
target_link_libraries(pagewarden PRIVATE pagewarden_engine absl::synchronization)
# The sanitizers bring their own allocator.
if(NOT (PAGEWARDEN_SANITIZE OR PAGEWARDEN_FUZZ OR PAGEWARDEN_TSAN))
  target_link_libraries(pagewarden PRIVATE PkgConfig::JEMALLOC)
endif()

include(cmake/Package.cmake)

if(PAGEWARDEN_TESTS)
  add_executable(parse_floor bench/parse_floor.cc)
  target_link_libraries(parse_floor PRIVATE simdjson::simdjson)
  enable_testing()
  add_subdirectory(tests)
endif()
