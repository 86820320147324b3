telos_worker(governance CURL::libcurl)
telos_embed(doc_files docs "*.md")
