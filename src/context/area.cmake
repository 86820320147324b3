telos_embed(token_table src/context "*.bin")

# The loop that classes bytes is written for the vectoriser.
set_source_files_properties(src/context/match.c PROPERTIES COMPILE_OPTIONS -O3)
