# find_package(gauger) gives the target gauger::gauger. Found through /lib, a link to /usr/lib, it would miss its headers.
get_filename_component(gauger_package_folder "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
include("${gauger_package_folder}/gauger-targets.cmake")
unset(gauger_package_folder)
