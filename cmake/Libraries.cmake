# Third-party libraries of bin/telos. They are static archives: the hook loads nothing at start.

# Sets VARIABLE to the static archive of NAME, or stops and names the Debian package that has it.
function(telos_find_archive variable name package)
  find_library(${variable} NAMES lib${name}.a)
  if(NOT ${variable})
    message(FATAL_ERROR "lib${name}.a is missing: install ${package}")
  endif()
endfunction()

function(telos_fetch_sources)
  execute_process(COMMAND "${PROJECT_SOURCE_DIR}/scripts/fetch-sources" "${TELOS_SOURCES_DIR}" ${ARGN}
                  COMMAND_ERROR_IS_FATAL ANY)
endfunction()

telos_find_archive(SODIUM_ARCHIVE sodium libsodium-dev)
telos_find_archive(NETTLE_ARCHIVE nettle nettle-dev)
telos_find_archive(YAML_ARCHIVE yaml libyaml-dev)
telos_find_archive(PCRE2_ARCHIVE pcre2-8 libpcre2-dev)

find_library(YYJSON_LIBRARY NAMES libyyjson.a)
if(YYJSON_LIBRARY)
  set(yyjson ${YYJSON_LIBRARY})
else()
  telos_fetch_sources(yyjson)
  add_library(yyjson STATIC "${TELOS_SOURCES_DIR}/yyjson/src/yyjson.c")
  target_include_directories(yyjson SYSTEM PUBLIC "${TELOS_SOURCES_DIR}/yyjson/src")
  target_compile_options(yyjson PRIVATE -fno-sanitize=all -g0)
  set(yyjson yyjson)
endif()

telos_fetch_sources(tree-sitter tree-sitter-bash)
set(runtime "${TELOS_SOURCES_DIR}/tree-sitter/vendor/tree-sitter/lib")
set(grammar "${TELOS_SOURCES_DIR}/tree-sitter-bash/src")
add_library(tree_sitter STATIC "${runtime}/src/lib.c" "${grammar}/parser.c" "${grammar}/scanner.c")
target_include_directories(tree_sitter SYSTEM PUBLIC "${runtime}/include" PRIVATE "${runtime}/src")
target_compile_options(tree_sitter PRIVATE -fno-sanitize=all -g0)

set(TELOS_LIBRARIES ${yyjson} tree_sitter ${SODIUM_ARCHIVE} ${NETTLE_ARCHIVE} ${YAML_ARCHIVE} ${PCRE2_ARCHIVE})
