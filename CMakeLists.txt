cmake_minimum_required(VERSION 3.22)
project(telos VERSION 0.1.0 LANGUAGES C DESCRIPTION "Gate, record and verify what an AI agent does")

option(TELOS_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(TELOS_WERROR "Treat warnings as errors" OFF)
option(TELOS_TESTS "Build the unit tests, which need cmocka" OFF)
option(TELOS_STATIC "Link bin/telos as a static PIE, which starts sooner" ON)
set(TELOS_TIDY "" CACHE STRING "A clang-tidy to run on each file as it is compiled")
set(TELOS_SOURCES_DIR "${PROJECT_BINARY_DIR}/sources" CACHE PATH "Where unpackaged C sources are kept")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(cmake/Flags.cmake)
include(cmake/Libraries.cmake)
include(cmake/Targets.cmake)

# One archive holds all logic, so each program links only the objects that it reaches.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
add_library(telos_core STATIC ${sources})
telos_own_target(telos_core)
target_include_directories(telos_core PUBLIC src)
target_compile_definitions(telos_core PUBLIC TELOS_VERSION="${PROJECT_VERSION}")
target_link_libraries(telos_core PUBLIC ${TELOS_LIBRARIES} m)

add_executable(telos src/front/main.c)
telos_program(telos bin)
if(TELOS_STATIC AND NOT TELOS_SANITIZE AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
  target_link_options(telos PRIVATE -static-pie)
endif()

# An area with a worker, embedded files or libraries of its own declares them beside its code.
file(GLOB areas CONFIGURE_DEPENDS src/*/area.cmake)
foreach(area IN LISTS areas)
  include(${area})
endforeach()

if(TELOS_TESTS)
  enable_testing()
  add_subdirectory(tests/unit)
endif()

if(TELOS_TIDY)
  add_subdirectory(bench)
else()
  add_subdirectory(bench EXCLUDE_FROM_ALL)
endif()
