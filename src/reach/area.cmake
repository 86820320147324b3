telos_worker(reach CURL::libcurl)
telos_worker(reach/extract)
