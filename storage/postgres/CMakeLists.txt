find_package(PostgreSQL REQUIRED)

mhics_library(postgres
  PUBLIC absl::core_headers mhics::storage Threads::Threads
  PRIVATE absl::strings PostgreSQL::PostgreSQL)
