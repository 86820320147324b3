# Each test_*.c is a program of its own.
find_library(CMOCKA_LIBRARY cmocka REQUIRED)
file(GLOB tests CONFIGURE_DEPENDS test_*.c)
foreach(source IN LISTS tests)
  get_filename_component(name "${source}" NAME_WE)
  add_executable(${name} "${source}")
  telos_own_target(${name})
  target_link_libraries(${name} PRIVATE telos_core ${CMOCKA_LIBRARY})
  add_test(NAME ${name} COMMAND ${name})
endforeach()

add_executable(fixture_server fixture_server.c)
telos_own_target(fixture_server)
target_link_libraries(fixture_server PRIVATE telos_core)

add_executable(conformance_server conformance_server.c)
telos_own_target(conformance_server)
target_link_libraries(conformance_server PRIVATE telos_core ${MICROHTTPD_LIBRARY})

target_compile_definitions(test_checks PRIVATE SAMPLES="${PROJECT_SOURCE_DIR}/tests/checks/output")
