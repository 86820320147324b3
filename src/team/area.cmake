if(NOT TELOS_WITH_TEAM)
  return()
endif()

find_package(PostgreSQL REQUIRED)
target_include_directories(telos_core SYSTEM PRIVATE ${PostgreSQL_INCLUDE_DIRS})
telos_worker(team team PostgreSQL::PostgreSQL)
telos_embed(team_files src/team "*.sql")
