if(NOT TELOS_WITH_CONTEXT)
  return()
endif()

telos_embed(token_table src/tools/context "*.bin")

# The loop that classes bytes is written for the vectoriser.
set_source_files_properties(src/tools/context/match.c PROPERTIES COMPILE_OPTIONS -O3)
