if(NOT TELOS_WITH_LAB)
  return()
endif()

telos_worker(lab lab CURL::libcurl)
telos_embed(example_files examples "*")

# These loops are written for the vectoriser.
set_source_files_properties(src/lab/sample.c src/lab/spectrum.c src/lab/pixel_meters.c src/lab/kernels.c src/lab/picture.c
  src/lab/sound_meter.c
  PROPERTIES COMPILE_OPTIONS -O3)
