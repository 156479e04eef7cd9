find_package(OpenSSL 3 REQUIRED)

mhics_library(credentials
  PUBLIC absl::status absl::statusor OpenSSL::SSL
  PRIVATE absl::strings mhics::codec)
