telos_worker(ci tools/ci CURL::libcurl)
telos_embed(excerpt_model src/tools/ci "model.bin")
