mhics_library(engine
  PUBLIC absl::inlined_vector absl::status absl::statusor
  PRIVATE absl::flat_hash_map absl::strings)
# These let loops become vector code, and change no result.
target_compile_options(mhics_engine PRIVATE -fno-math-errno -fno-trapping-math $<$<CONFIG:Release>:-O3>)
# Prefetching needs offsets in classes of the standard library, which have no virtual bases.
target_compile_options(mhics_engine PRIVATE -Wno-invalid-offsetof)
# GCC takes the spare room of an empty InlinedVector for a value that may be uninitialized.
target_compile_options(mhics_engine PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
