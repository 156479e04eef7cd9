mhics_library(http PUBLIC mhics::access PRIVATE absl::strings Boost::headers mhics::codec)
