if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  message(FATAL_ERROR "g++ ${CMAKE_CXX_COMPILER_VERSION} miscompiles coroutines without a warning. "
                      "Configure a new build folder with CXX=clang++-19, or run ./dev build.")
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
# For every file of the program: the linker keeps one copy of each std::string function, and may pick an unoptimised one.
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
# Debian's abseil and protobuf are built with NDEBUG, and their headers must agree with them.
set(CMAKE_CXX_FLAGS_DEBUG "-O0 -gline-tables-only -DNDEBUG")

add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers)

# Debian's hardening. Fortifying needs optimisation, and hides calls from the sanitizers.
if(CMAKE_BUILD_TYPE STREQUAL "Release" AND NOT PAGEWARDEN_FUZZ)
  add_compile_options(-fPIE -D_FORTIFY_SOURCE=2 -fstack-protector-strong -fstack-clash-protection)
  add_link_options(-pie LINKER:-z,relro,-z,now)
endif()

if(PAGEWARDEN_TSAN)
  add_compile_options(-fsanitize=thread)
  add_link_options(-fsanitize=thread)
endif()
if(PAGEWARDEN_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link -O1 -gline-tables-only)
endif()
if(PAGEWARDEN_SANITIZE OR PAGEWARDEN_FUZZ)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()
