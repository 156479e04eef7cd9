find_package(Boost 1.74 CONFIG REQUIRED)

mhics_library(http PUBLIC mhics::access PRIVATE absl::strings Boost::headers mhics::codec)
