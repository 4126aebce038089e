# The one layout of `cmake --install`, the .deb, the tarball and the image. The programs and libgauger find each other,
# the stand-ins and the scenarios by their places under one prefix, so bin, lib and share cannot be renamed.
include(CMakePackageConfigHelpers)

set(documents share/doc/gauger)

install(TARGETS gauger gauger-sampler DESTINATION bin COMPONENT programs)
install(TARGETS sim_nvml sim_dcmi LIBRARY DESTINATION lib/gauger/sim COMPONENT programs NAMELINK_SKIP)
install(DIRECTORY sim/scenarios DESTINATION share/gauger COMPONENT programs)
install(FILES LICENSE DESTINATION ${documents} COMPONENT programs)

# The terms of what is compiled in, where the distribution keeps them as Debian does. Boost's and Mustache's licence
# asks for no notice in a program.
install(FILES web/fonts/LICENSE DESTINATION ${documents}/licenses RENAME inter-font COMPONENT programs)
foreach(package libcli11-dev libfmt-dev libprotobuf-dev nlohmann-json3-dev)
  install(FILES /usr/share/doc/${package}/copyright DESTINATION ${documents}/licenses RENAME ${package} OPTIONAL
          COMPONENT programs)
endforeach()

set_target_properties(libgauger PROPERTIES EXPORT_NAME gauger)
install(TARGETS libgauger EXPORT gauger LIBRARY DESTINATION lib COMPONENT library INCLUDES DESTINATION include)
install(DIRECTORY include/gauger DESTINATION include COMPONENT library)
install(EXPORT gauger NAMESPACE gauger:: FILE gauger-targets.cmake DESTINATION lib/cmake/gauger COMPONENT library)
write_basic_package_version_file(gauger-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/gauger-config.cmake ${PROJECT_BINARY_DIR}/gauger-config-version.cmake DESTINATION lib/cmake/gauger
        COMPONENT library)
configure_file(cmake/gauger.pc.in gauger.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/gauger.pc DESTINATION lib/pkgconfig COMPONENT library)

install(DIRECTORY deploy/systemd/ DESTINATION lib/systemd/system COMPONENT services)
install(DIRECTORY deploy/settings deploy/grafana DESTINATION share/gauger COMPONENT services)
install(FILES deploy/prometheus/alerts.yml DESTINATION share/gauger/prometheus COMPONENT services)

install(DIRECTORY docs examples DESTINATION ${documents} COMPONENT manual PATTERN __pycache__ EXCLUDE)
# The README, and what else the manual links to.
foreach(file README.md deploy/helm/gauger/values.yaml include/gauger/collector.h include/gauger/gauger.h
             src/model/facts.h src/model/process_summary.h src/model/telemetry.h web/openapi.json)
  cmake_path(REMOVE_FILENAME file OUTPUT_VARIABLE folder)
  install(FILES ${file} DESTINATION ${documents}/${folder} COMPONENT manual)
endforeach()

# The man pages and the completions are written from the programs' own --help, so the build must be able to run them.
add_custom_target(help_files ALL)
find_program(PYTHON3 python3)
if(NOT PYTHON3 OR (CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR))
  message(WARNING "no man pages or completions: they need python3, and an emulator for another kind of machine")
  return()
endif()
set(help ${PROJECT_BINARY_DIR}/help)
file(GLOB help_writers CONFIGURE_DEPENDS cmake/help/*)
add_custom_command(OUTPUT ${help}/man/man1/gauger.1
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${help}
  COMMAND ${PYTHON3} -B ${PROJECT_SOURCE_DIR}/cmake/help/write_help_files.py ${help} ${PROJECT_VERSION}
          $<TARGET_FILE_DIR:gauger> ${CMAKE_CROSSCOMPILING_EMULATOR}
  DEPENDS gauger gauger-sampler ${help_writers}
  COMMENT "Writing the man pages and the completions" VERBATIM)
target_sources(help_files PRIVATE ${help}/man/man1/gauger.1)
install(DIRECTORY ${help}/ DESTINATION share COMPONENT manual)
