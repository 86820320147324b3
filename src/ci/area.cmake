telos_worker(ci CURL::libcurl)
telos_embed(excerpt_model src/ci "model.bin")
