telos_embed(content_model src/formats/html/content "model.bin")

# These loops are written for the vectoriser.
set_source_files_properties(src/formats/html/skeleton.c src/formats/html/content/survey.c PROPERTIES COMPILE_OPTIONS -O3)
