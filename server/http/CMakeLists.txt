find_package(PkgConfig REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)

mhics_library(http PUBLIC mhics::access PRIVATE absl::strings mhics::codec PkgConfig::httplib)
