mhics_library(scrape SOURCES scrape.cc PUBLIC absl::statusor PRIVATE absl::strings Boost::headers)

mhics_library(bench
  SOURCES mature_brains.cc skirmish.cc zone.cc
  PUBLIC mhics::codec mhics::engine absl::status absl::statusor
  PRIVATE absl::strings mhics::host)

# What `mhics bench` runs.
mhics_library(service_bench
  SOURCES baseline.cc child.cc in_process.cc load_generator.cc machine.cc service_bench.cc world.cc
          year.cc
  PUBLIC mhics::bench
  PRIVATE absl::str_format absl::strings absl::synchronization mhics::client mhics::proto_grpc
          mhics::scrape mhics::server)
