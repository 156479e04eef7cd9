mhics_library(rpc
  PUBLIC mhics::metrics mhics::proto_grpc
  PRIVATE absl::strings absl::time)
