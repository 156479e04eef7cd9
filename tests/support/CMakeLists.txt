mhics_library(test_support SOURCES process.cc temp_dir.cc test_server.cc)
