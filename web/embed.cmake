# Run as a script: puts the bundles in the folder BUNDLES into index.html, and writes embedded.cpp beside them.
file(READ ${CMAKE_CURRENT_LIST_DIR}/src/index.html shell)
file(READ ${CMAKE_CURRENT_LIST_DIR}/openapi.json openapi)
file(READ ${BUNDLES}/main.js script)
file(READ ${BUNDLES}/style.css style)
string(REPLACE "<style></style>" "<style>${style}</style>" page "${shell}")
string(REPLACE "<script></script>" "<script>${script}</script>" page "${page}")

file(WRITE ${BUNDLES}/embedded.cpp "namespace gauger::web {
extern const char* const kPage = R\"embedded(${page})embedded\";
extern const char* const kOpenApi = R\"embedded(${openapi})embedded\";
}
")
