# The page and the API's description as C++ strings. They are a library of their own, so that an edit here recompiles
# nothing else.
find_program(ESBUILD esbuild REQUIRED)
file(GLOB_RECURSE web_sources CONFIGURE_DEPENDS src/* fonts/*.woff2)

add_custom_command(OUTPUT embedded.cpp
  BYPRODUCTS main.js style.css
  COMMAND ${ESBUILD} main=src/main.ts style=src/style/all.css --bundle --minify --target=es2022 --loader:.woff2=dataurl
          --log-level=warning --outdir=${CMAKE_CURRENT_BINARY_DIR}
  COMMAND ${CMAKE_COMMAND} -DBUNDLES=${CMAKE_CURRENT_BINARY_DIR} -P embed.cmake
  DEPENDS ${web_sources} embed.cmake openapi.json tsconfig.json
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  COMMENT "Bundling the web page" VERBATIM)
add_library(gauger_web STATIC embedded.cpp)
