find_package(nlohmann_json CONFIG REQUIRED)

# Each depends only on those before it.
foreach(folder host reports snapshots cluster access http metrics inspector rpc)
  add_subdirectory(${folder})
endforeach()

mhics_library(server
  PUBLIC mhics::inspector mhics::rpc
  PRIVATE absl::strings absl::synchronization gRPC::grpc++_reflection)
