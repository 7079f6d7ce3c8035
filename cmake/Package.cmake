# What `cmake --install` installs, and the Debian package that `cpack` makes.
include(GNUInstallDirs)
set(packaging ${PROJECT_SOURCE_DIR}/packaging)

# Under any prefix, and nothing outside it.
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME program)
install(TARGETS pagewarden)
install(FILES ${packaging}/pagewarden.yaml DESTINATION ${CMAKE_INSTALL_DATADIR}/pagewarden)
install(FILES ${packaging}/completion/pagewarden.bash RENAME pagewarden
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${packaging}/completion/_pagewarden DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
# Made from the program's --help while installing, so that it cannot be stale.
set(manual_page ${PROJECT_BINARY_DIR}/pagewarden.1.gz)
install(CODE "execute_process(COMMAND [[${packaging}/manual/generate.sh]] [[$<TARGET_FILE:pagewarden>]]
                              COMMAND gzip -9n OUTPUT_FILE [[${manual_page}]] COMMAND_ERROR_IS_FATAL ANY)")
install(FILES ${manual_page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

# Only in the package.
function(install_in_package destination)
  install(FILES ${ARGN} DESTINATION ${destination} COMPONENT debian EXCLUDE_FROM_ALL)
endfunction()
install_in_package(/etc/pagewarden ${packaging}/pagewarden.yaml)
install_in_package(/lib/systemd/system ${packaging}/pagewarden.service)
install_in_package(share/doc/pagewarden ${packaging}/debian/copyright)
install_in_package(share/doc/pagewarden /usr/share/doc/libcli11-dev/copyright RENAME copyright.cli11)
# Debian's zsh does not look in /usr/share/zsh/site-functions.
install_in_package(share/zsh/vendor-completions ${packaging}/completion/_pagewarden)

# Debian's redis-server package is a system-wide daemon and a link like this one. The server itself is in redis-tools,
# and acts on the name that it is called by. The private Redis looks in this folder after PATH.
file(CREATE_LINK ../../bin/redis-check-rdb ${PROJECT_BINARY_DIR}/redis-server.link SYMBOLIC)
install_in_package(libexec/pagewarden ${PROJECT_BINARY_DIR}/redis-server.link RENAME redis-server)

set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_COMPONENTS_ALL program debian)
set(CPACK_COMPONENTS_GROUPING ALL_COMPONENTS_IN_ONE)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_PACKAGE_CONTACT "The Pagewarden authors <pagewarden@example.invalid>")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "service that pages through REST APIs for AI agents")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "An agent names a source and a budget. Pagewarden holds the credential and the
cursor, reads the pages, and says truthfully whether the scan was complete.
It serves gRPC, HTTP/JSON and MCP, and has a command line.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "adduser, ca-certificates, redis-tools (>= 5:7)")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA conffiles postinst prerm postrm)
list(TRANSFORM CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA PREPEND ${packaging}/debian/)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
