# fuzz_test.cc is part of codec_test.
mhics_library(fuzz_targets
  SOURCES archetype_target.cc brain_target.cc frame_target.cc game.cc mutator.cc snapshot_target.cc
  PUBLIC mhics::codec
  PRIVATE absl::strings mhics::snapshots)
# Their time goes on the code that they call.
target_compile_options(mhics_fuzz_targets PRIVATE -Og)

if(MHICS_FUZZ)
  add_executable(fuzzer fuzzer.cc)
  target_link_libraries(fuzzer PRIVATE absl::strings mhics::fuzz_targets)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
