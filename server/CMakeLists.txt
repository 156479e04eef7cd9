find_package(prometheus-cpp CONFIG REQUIRED)

mhics_library(host
  SOURCES
    host/catalog.cc
    host/driver.cc
    host/editor.cc
    host/frame_tally.cc
    host/frame_work.cc
    host/history.cc
    host/host.cc
    host/host_transfer.cc
    host/id_locks.cc
    host/loader.cc
    host/members.cc
    host/named_call.cc
    host/records.cc
    host/resident.cc
    host/resident_table.cc
    host/saver.cc
    host/spawner.cc
    host/streams.cc
    host/transfer.cc
    host/translation.cc
    host/version.cc
  PUBLIC mhics::codec mhics::storage Threads::Threads
  PRIVATE absl::strings)

mhics_library(snapshots
  SOURCES
    snapshots/backups.cc
    snapshots/diff.cc
    snapshots/export_file.cc
    snapshots/lineage.cc
    snapshots/pacer.cc
    snapshots/rule_diff.cc
    snapshots/schedule.cc
    snapshots/selection.cc
    snapshots/shelf.cc
    snapshots/snapshots.cc
  PUBLIC mhics::host
  PRIVATE absl::strings absl::time)

mhics_library(server
  SOURCES
    address.cc
    admin_service.cc
    brain_report.cc
    decision_service.cc
    explain_calls.cc
    learning_totals.cc
    metric_families.cc
    metrics.cc
    server.cc
    snapshot_handlers.cc
    steering_handlers.cc
  PUBLIC mhics::host mhics::snapshots
  PRIVATE absl::strings absl::synchronization gRPC::grpc++_reflection mhics::proto_grpc
          prometheus-cpp::pull)
