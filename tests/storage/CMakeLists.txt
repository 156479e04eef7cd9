mhics_test(storage SOURCES store_test.cc LIBRARIES mhics::storage mhics::test_support)
