find_package(OpenSSL 3 REQUIRED)

mhics_library(credentials
  SOURCES credential_file.cc tls.cc tokens.cc
  PUBLIC absl::status absl::statusor OpenSSL::SSL
  PRIVATE absl::strings mhics::codec)
