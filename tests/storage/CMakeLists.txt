mhics_test(storage SOURCES store_contract.cc store_test.cc
           LIBRARIES mhics::storage mhics::test_support)

foreach(class Permissions WriteAheadLog)
  mhics_python_test(Storage.${class} ${CMAKE_CURRENT_SOURCE_DIR}/folder_test.py ${class} LABEL storage)
endforeach()
mhics_python_test(Storage.SmallDisk ${CMAKE_CURRENT_SOURCE_DIR}/small_disk_test.py SmallDisk LABEL storage)

# One test, so that one database serves all of it.
add_executable(postgres_test postgres_test.cc store_contract.cc)
target_compile_options(postgres_test PRIVATE ${MHICS_WARNINGS})
target_link_libraries(postgres_test PRIVATE mhics::postgres mhics::test_support GTest::gmock_main)
mhics_python_test(Cluster.PostgresStore tests/support/postgres.py $<TARGET_FILE:postgres_test>
                  LABEL cluster)
