# Third-party libraries of bin/telos. They are static archives: the hook loads nothing at start.

# Sets VARIABLE to the static archive of NAME, or stops and names the Debian package that has it.
function(telos_find_archive variable name package)
  find_library(${variable} NAMES lib${name}.a)
  if(NOT ${variable})
    message(FATAL_ERROR "lib${name}.a is missing: install ${package}")
  endif()
endfunction()

telos_find_archive(SODIUM_ARCHIVE sodium libsodium-dev)
telos_find_archive(NETTLE_ARCHIVE nettle nettle-dev)
telos_find_archive(YAML_ARCHIVE yaml libyaml-dev)
telos_find_archive(PCRE2_ARCHIVE pcre2-8 libpcre2-dev)
telos_find_archive(GUMBO_ARCHIVE gumbo libgumbo-dev)
telos_find_archive(EXPAT_ARCHIVE expat libexpat1-dev)
telos_find_archive(PNG_ARCHIVE png libpng-dev)
telos_find_archive(ZLIB_ARCHIVE z zlib1g-dev)

find_library(YYJSON_LIBRARY NAMES libyyjson.a)
if(YYJSON_LIBRARY)
  set(yyjson ${YYJSON_LIBRARY})
else()
  execute_process(COMMAND "${PROJECT_SOURCE_DIR}/scripts/fetch-yyjson" "${TELOS_SOURCES_DIR}/yyjson"
                  COMMAND_ERROR_IS_FATAL ANY)
  add_library(yyjson STATIC "${TELOS_SOURCES_DIR}/yyjson/src/yyjson.c")
  target_include_directories(yyjson SYSTEM PUBLIC "${TELOS_SOURCES_DIR}/yyjson/src")
  target_compile_options(yyjson PRIVATE -fno-sanitize=all -g0)
  set(yyjson yyjson)
endif()

set(TELOS_LIBRARIES ${yyjson} ${SODIUM_ARCHIVE} ${NETTLE_ARCHIVE} ${YAML_ARCHIVE} ${PCRE2_ARCHIVE})
list(APPEND TELOS_LIBRARIES ${GUMBO_ARCHIVE} ${EXPAT_ARCHIVE} ${PNG_ARCHIVE} ${ZLIB_ARCHIVE})

# uchardet is C++, but needs only the language's own support, and not a library that each start would have to load.
telos_find_archive(UCHARDET_ARCHIVE uchardet libuchardet-dev)
if(APPLE)
  list(APPEND TELOS_LIBRARIES ${UCHARDET_ARCHIVE} c++)
else()
  list(APPEND TELOS_LIBRARIES ${UCHARDET_ARCHIVE} supc++ -static-libgcc)
endif()

# Only workers link this one, and always the system's shared copy.
find_package(CURL 7.80 REQUIRED)
