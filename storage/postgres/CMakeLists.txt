find_package(PostgreSQL REQUIRED)

mhics_library(postgres
  PUBLIC mhics::storage Threads::Threads
  PRIVATE absl::strings PostgreSQL::PostgreSQL)
