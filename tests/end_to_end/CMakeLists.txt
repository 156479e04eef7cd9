find_package(nlohmann_json CONFIG REQUIRED)
mhics_test(play SOURCES play_test.cc
  LIBRARIES mhics::test_support absl::strings nlohmann_json::nlohmann_json)
