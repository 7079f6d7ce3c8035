# Builds text files into a target. Each becomes a raw string literal, to be included as
# "<its path>.inc".
function(embed_text target)
  file(GLOB files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${ARGN})
  foreach(file IN LISTS files)
    file(READ ${PROJECT_SOURCE_DIR}/${file} text)
    file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/embedded/${file}.inc
         CONTENT "R\"embedded(@text@)embedded\"\n" @ONLY)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${file})
  endforeach()
  target_include_directories(${target} PRIVATE ${PROJECT_BINARY_DIR}/embedded)
endfunction()

# The same for a folder of YAML files, as "<folder>.inc": a list of {name, text} in order of name.
function(embed_folder target folder)
  embed_text(${target} ${folder}/*.yaml)
  file(GLOB files RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/${folder}/*.yaml)
  list(TRANSFORM files REPLACE "\\.yaml$" "")
  list(SORT files)
  foreach(file IN LISTS files)
    get_filename_component(name ${file} NAME)
    string(APPEND entries "{\"${name}\",\n#include \"${file}.yaml.inc\"\n},\n")
  endforeach()
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/embedded/${folder}.inc CONTENT "@entries@" @ONLY)
endfunction()
