telos_worker(governance anchor/commands CURL::libcurl)
telos_embed(doc_files docs "*.md")
