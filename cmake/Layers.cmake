# The folders of src/, from the bottom up. Each may use only those before it.
set(GAUGER_CORE_LAYERS base model host devices engine health profile sampler capi)
set(GAUGER_LAYERS ${GAUGER_CORE_LAYERS} yaml settings wire http client kube kubelet ledger imports owners gang
                  views compat report replay notify api agent hub scheduler plugin modes top cli)

# Most of the compiler's time goes on the standard library's headers, so a library's files are compiled as one. The
# names that they keep to themselves must therefore differ.
function(compile_as_one target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${GAUGER_UNITY} UNITY_BUILD_BATCH_SIZE 0)
  # GCC takes a file that is included for a header, in which a member of a private type would be a mistake.
  target_compile_options(${target} PRIVATE $<$<AND:$<BOOL:${GAUGER_UNITY}>,$<CXX_COMPILER_ID:GNU>>:-Wno-subobject-linkage>)
endfunction()

# gauger_layer(NAME [USES layer...] [LIBRARIES target...]) makes the library gauger_NAME from the current folder.
# Its headers are reached through a folder of links, so a layer that is not named under USES cannot be included.
function(gauger_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;LIBRARIES")
  list(FIND GAUGER_LAYERS ${name} own_height)
  foreach(used IN LISTS arg_USES)
    list(FIND GAUGER_LAYERS ${used} height)
    if(height LESS 0 OR height GREATER_EQUAL own_height)
      message(FATAL_ERROR "${name} may not use ${used}: see cmake/Layers.cmake")
    endif()
  endforeach()
  if(name IN_LIST GAUGER_CORE_LAYERS AND arg_LIBRARIES)
    message(FATAL_ERROR "${name} is part of the core, which uses the standard library alone")
  endif()

  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(gauger_${name} STATIC ${sources})
  compile_as_one(gauger_${name})

  set(headers ${PROJECT_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${headers})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${headers}/${name} SYMBOLIC)
  target_include_directories(gauger_${name} PUBLIC ${headers})

  list(TRANSFORM arg_USES PREPEND gauger_)
  target_link_libraries(gauger_${name} PUBLIC ${arg_USES} ${arg_LIBRARIES} Threads::Threads ${CMAKE_DL_LIBS})
endfunction()
