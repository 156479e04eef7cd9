mhics_library(client
  SOURCES
    client.cc
    frame_data.cc
    local_link.cc
    pipeline.cc
    session.cc
    stream_link.cc
    unsent_input.cc
  PUBLIC absl::status absl::statusor
  PRIVATE mhics::codec mhics::proto_grpc absl::flat_hash_map absl::flat_hash_set
          absl::node_hash_map absl::strings Threads::Threads)
