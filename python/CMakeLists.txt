if(SKBUILD)
  install(TARGETS libgauger_python gauger-sampler DESTINATION gauger)
  return()
endif()

# With PYTHONPATH=build/python, the package runs from its sources. Folders are linked whole.
set(package ${PROJECT_BINARY_DIR}/python/gauger)
add_custom_target(python_package ALL
  COMMAND find ${package} -maxdepth 1 -xtype l -delete
  COMMAND find ${CMAKE_CURRENT_SOURCE_DIR}/gauger -mindepth 1 -maxdepth 1 -not -name __pycache__
          -exec ln -sft ${package} $<TARGET_FILE:gauger-sampler> {} +
  COMMENT "Linking the Python package" VERBATIM)
add_dependencies(python_package libgauger_python gauger-sampler)
