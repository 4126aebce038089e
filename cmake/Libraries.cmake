# What the layers above the core link. scripts/lib/packages.sh names the packages that bring them.
find_package(Boost 1.81 REQUIRED CONFIG)
find_package(CLI11 REQUIRED)
find_package(CURL REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(PostgreSQL REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(ZLIB REQUIRED)
find_path(MUSTACHE_HEADERS kainjow/mustache.hpp REQUIRED)
find_program(PROTOC protoc REQUIRED)

# These have no CMake package, or one whose target's name differs between distributions.
foreach(name cctz csv ncursesw nghttp2 protobuf-lite tinfo yaml-cpp)
  find_library(${name}_LIBRARY ${name} REQUIRED)
  add_library(system::${name} UNKNOWN IMPORTED)
  set_target_properties(system::${name} PROPERTIES IMPORTED_LOCATION ${${name}_LIBRARY})
endforeach()
