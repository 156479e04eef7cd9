mhics_library(test_support SOURCES certificates.cc process.cc temp_dir.cc test_server.cc)

find_package(nlohmann_json CONFIG REQUIRED)
mhics_library(test_browser SOURCES browser.cc
  PUBLIC mhics::test_support nlohmann_json::nlohmann_json)
