# What is cross-compiled for Arm. Of all our libraries it needs only yaml-cpp, for the stand-ins' scenarios.
find_library(yaml-cpp_LIBRARY yaml-cpp REQUIRED)
add_library(system::yaml-cpp UNKNOWN IMPORTED)
set_target_properties(system::yaml-cpp PROPERTIES IMPORTED_LOCATION ${yaml-cpp_LIBRARY})

foreach(layer IN LISTS GAUGER_CORE_LAYERS)
  add_subdirectory(src/${layer})
endforeach()
add_subdirectory(src/yaml)
add_subdirectory(sim)

enable_testing()
add_subdirectory(tests)
