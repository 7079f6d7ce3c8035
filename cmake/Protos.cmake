# pagewarden_protos holds the messages. pagewarden_stubs adds gRPC, which the core must not see.
set(proto_root ${PROJECT_SOURCE_DIR}/proto)
set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
file(GLOB_RECURSE protos CONFIGURE_DEPENDS RELATIVE ${proto_root} ${proto_root}/*.proto)

foreach(proto IN LISTS protos)
  string(REGEX REPLACE "\\.proto$" "" stem ${generated}/${proto})
  set(outputs ${stem}.pb.cc ${stem}.pb.h)
  set(plugin)
  list(APPEND message_sources ${stem}.pb.cc)
  if(proto MATCHES "_service\\.proto$")
    list(APPEND outputs ${stem}.grpc.pb.cc ${stem}.grpc.pb.h)
    list(APPEND stub_sources ${stem}.grpc.pb.cc)
    set(plugin --grpc_out=${generated} --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>)
  endif()
  add_custom_command(OUTPUT ${outputs}
    COMMAND protobuf::protoc -I${proto_root} --cpp_out=${generated} ${plugin} ${proto}
    DEPENDS ${proto_root}/${proto})
endforeach()

add_library(pagewarden_protos STATIC ${message_sources})
target_include_directories(pagewarden_protos SYSTEM PUBLIC ${generated})
target_link_libraries(pagewarden_protos PUBLIC protobuf::libprotobuf)
target_compile_options(pagewarden_protos PRIVATE -w)

add_library(pagewarden_stubs STATIC ${stub_sources})
target_link_libraries(pagewarden_stubs PUBLIC pagewarden_protos gRPC::grpc++)
# Stubs are glue, and optimising them takes longer than the whole core.
target_compile_options(pagewarden_stubs PRIVATE -w -O0)
