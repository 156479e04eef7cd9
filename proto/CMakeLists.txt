# Messages and services are separate targets, so that the codec does not depend on gRPC.

set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})

set(services mhics/v1/admin.proto mhics/v1/decision.proto)
set(messages
    mhics/v1/archetype.proto
    mhics/v1/brain.proto
    mhics/v1/cluster.proto
    mhics/v1/explanation.proto
    mhics/v1/frame.proto
    mhics/v1/packed_frame.proto
    mhics/v1/recording.proto
    mhics/v1/rollout.proto
    mhics/v1/snapshot.proto
    mhics/v1/steering.proto
    mhics/v1/store.proto
    ${services})

add_library(mhics_proto STATIC ${messages})
add_library(mhics::proto ALIAS mhics_proto)
protobuf_generate(TARGET mhics_proto LANGUAGE cpp PROTOC_OUT_DIR ${generated})
target_include_directories(mhics_proto SYSTEM PUBLIC $<BUILD_INTERFACE:${generated}>)
target_link_libraries(mhics_proto PUBLIC protobuf::libprotobuf)
# protoc gives the same name to a table in every file of messages.
set_target_properties(mhics_proto PROPERTIES UNITY_BUILD OFF)

if(NOT MHICS_BUILD_CLIENT)
  return()
endif()

add_library(mhics_proto_grpc STATIC ${services})
add_library(mhics::proto_grpc ALIAS mhics_proto_grpc)
protobuf_generate(TARGET mhics_proto_grpc LANGUAGE grpc PROTOC_OUT_DIR ${generated}
                  GENERATE_EXTENSIONS .grpc.pb.h .grpc.pb.cc
                  PLUGIN "protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>")
target_link_libraries(mhics_proto_grpc PUBLIC mhics::proto gRPC::grpc++)
