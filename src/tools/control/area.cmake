if(NOT TELOS_WITH_CONTROL)
  return()
endif()

add_executable(telos-browser src/tools/control/browser/main.c)
telos_program(telos-browser libexec/telos)
telos_embed(page_scripts src/tools/control/browser/page "*.js")

# One back end fills app/desktop.h.
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(DBUS REQUIRED IMPORTED_TARGET dbus-1)
  target_include_directories(telos_core SYSTEM PRIVATE ${DBUS_INCLUDE_DIRS})
  set_source_files_properties(src/tools/control/app/unavailable.c PROPERTIES HEADER_FILE_ONLY ON)
  telos_worker(app tools/control/app PkgConfig::DBUS)
else()
  set_source_files_properties(src/tools/control/app/atspi.c PROPERTIES HEADER_FILE_ONLY ON)
  telos_worker(app tools/control/app)
endif()
