# Cross-compiles for 64-bit Arm with Debian's compiler, and runs the tests under qemu-user. scripts/check-release unpacks
# the Arm builds of yaml-cpp and GoogleTest into ARM_LIBRARIES.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)

cmake_path(SET ARM_LIBRARIES NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../build/arm-libraries)
set(CMAKE_FIND_ROOT_PATH ${ARM_LIBRARIES})
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
set(CMAKE_CXX_STANDARD_INCLUDE_DIRECTORIES ${ARM_LIBRARIES}/usr/include)

set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -L /usr/aarch64-linux-gnu)
