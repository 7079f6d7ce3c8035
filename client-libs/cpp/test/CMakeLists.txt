# A user's project: it sees only the installed package.
cmake_minimum_required(VERSION 3.25)
project(scenarios LANGUAGES CXX)

find_package(pagewarden REQUIRED)
find_package(GTest CONFIG REQUIRED)
add_executable(scenarios scenarios.cc readme_example.cc)
target_link_libraries(scenarios PRIVATE pagewarden::client GTest::gtest_main)
