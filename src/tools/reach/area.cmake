if(NOT TELOS_WITH_REACH)
  return()
endif()

telos_worker(reach tools/reach CURL::libcurl)
telos_worker(extract tools/reach/extract)
