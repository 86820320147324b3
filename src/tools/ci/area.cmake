if(TELOS_WITH_CI)
  telos_worker(ci tools/ci CURL::libcurl)
endif()
telos_embed(excerpt_model src/tools/ci "model.bin")
