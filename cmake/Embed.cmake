# Run by telos_embed: writes FILES into OUTPUT as a table of byte strings named relative to ROOT.
set(code "#include \"base/system/embedded.h\"\nconst struct embedded_file ${SYMBOL}[] = {\n")
foreach(file IN LISTS FILES)
  file(RELATIVE_PATH name "${ROOT}" "${file}")
  file(READ "${file}" hex HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${hex}")
  string(APPEND code "{ \"${name}\", STR_INIT(\"${bytes}\") },\n")
endforeach()
file(WRITE "${OUTPUT}" "${code}{ 0 },\n};\n")
