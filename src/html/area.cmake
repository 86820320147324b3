telos_embed(content_model src/html/content "model.bin")

# These loops are written for the vectoriser.
set_source_files_properties(src/html/skeleton.c src/html/content/survey.c PROPERTIES COMPILE_OPTIONS -O3)
