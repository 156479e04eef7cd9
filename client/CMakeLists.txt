mhics_library(client
  PUBLIC absl::status absl::statusor
  PRIVATE mhics::codec mhics::credentials mhics::proto_grpc absl::flat_hash_map absl::flat_hash_set
          absl::hash absl::inlined_vector absl::strings Threads::Threads)
# For LoadArchetypes, and the message that Client::Explain fills.
target_link_libraries(mhics_client INTERFACE mhics::codec)
