# Copied by dev.sh from the project's root. Do not edit.
# generate_protos(MESSAGES STUBS PATTERN...) runs protoc on the files of proto/ that match, and sets
# the two variables to the sources that it writes under `generated`.
get_filename_component(proto_root ${CMAKE_CURRENT_LIST_DIR}/../proto ABSOLUTE)
set(generated ${CMAKE_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})

function(generate_protos messages_variable stubs_variable)
  list(TRANSFORM ARGN PREPEND ${proto_root}/ OUTPUT_VARIABLE patterns)
  file(GLOB protos CONFIGURE_DEPENDS RELATIVE ${proto_root} ${patterns})
  set(messages)
  set(stubs)
  foreach(proto IN LISTS protos)
    string(REGEX REPLACE "\\.proto$" "" stem ${generated}/${proto})
    set(outputs ${stem}.pb.cc ${stem}.pb.h)
    set(plugin)
    list(APPEND messages ${stem}.pb.cc)
    if(proto MATCHES "_service\\.proto$")
      list(APPEND outputs ${stem}.grpc.pb.cc ${stem}.grpc.pb.h)
      list(APPEND stubs ${stem}.grpc.pb.cc)
      set(plugin --grpc_out=${generated} --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>)
    endif()
    add_custom_command(OUTPUT ${outputs}
      COMMAND protobuf::protoc -I${proto_root} --cpp_out=${generated} ${plugin} ${proto}
      DEPENDS ${proto_root}/${proto})
  endforeach()
  set_source_files_properties(${messages} ${stubs} PROPERTIES COMPILE_OPTIONS -w)
  set(${messages_variable} ${messages} PARENT_SCOPE)
  set(${stubs_variable} ${stubs} PARENT_SCOPE)
endfunction()
