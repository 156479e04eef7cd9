mhics_library(client
  SOURCES
    channel.cc
    client.cc
    connection.cc
    credentials.cc
    failover.cc
    fallback_rules.cc
    frame_data.cc
    local_link.cc
    npc_story.cc
    outage_log.cc
    pipeline.cc
    route.cc
    session.cc
    stream_link.cc
    supervisor.cc
    tls_diagnosis.cc
    unsent_input.cc
  PUBLIC absl::status absl::statusor
  PRIVATE mhics::codec mhics::credentials mhics::proto_grpc absl::flat_hash_map absl::flat_hash_set
          absl::hash absl::node_hash_map absl::strings Threads::Threads)
# For LoadArchetypes, and the message that Client::Explain fills.
target_link_libraries(mhics_client INTERFACE mhics::codec)
