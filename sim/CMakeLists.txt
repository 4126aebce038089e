file(GLOB scenario_sources CONFIGURE_DEPENDS scenario/*.cpp)
add_library(sim_scenario STATIC ${scenario_sources})
compile_as_one(sim_scenario)
# A folder of links, as for the layers, so that "sim/..." can be included and the rest of the tree cannot.
set(headers ${PROJECT_BINARY_DIR}/layers/sim)
file(MAKE_DIRECTORY ${headers})
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${headers}/sim SYMBOLIC)
target_include_directories(sim_scenario PUBLIC ${headers})
target_link_libraries(sim_scenario PUBLIC gauger_model PRIVATE gauger_yaml)

file(GLOB host_sources CONFIGURE_DEPENDS host/*.cpp)
add_library(gauger_sim STATIC ${host_sources})
compile_as_one(gauger_sim)
target_link_libraries(gauger_sim PUBLIC gauger_devices sim_scenario)

add_library(sim_stand_in OBJECT stand_in/stand_in.cpp stand_in/call_log.cpp)
target_link_libraries(sim_stand_in PUBLIC sim_scenario)

# The stand-ins cannot include src/devices, so a mistake there is not copied here.
function(stand_in name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(${name} SHARED ${sources})
  compile_as_one(${name})
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/stand_in/exports.map)
  target_link_libraries(${name} PRIVATE sim_stand_in)
  target_link_options(${name} PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete)
  set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/gauger/sim
                                           LINK_DEPENDS ${exports} ${ARGN})
endfunction()
stand_in(sim_nvml nvml OUTPUT_NAME nvidia-ml SOVERSION 1)
stand_in(sim_dcmi dcmi OUTPUT_NAME dcmi)

file(GLOB scenarios CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} scenarios/*.yaml)
foreach(scenario IN LISTS scenarios)
  configure_file(${scenario} ${PROJECT_BINARY_DIR}/share/gauger/${scenario} COPYONLY)
endforeach()

add_custom_target(stand_ins)
add_dependencies(stand_ins sim_nvml sim_dcmi)
