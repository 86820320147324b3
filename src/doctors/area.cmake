telos_worker(doctors CURL::libcurl)
telos_embed(language_subtags src/doctors/page "languages.txt")
