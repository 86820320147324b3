telos_worker(reach CURL::libcurl)
