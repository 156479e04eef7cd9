find_package(nlohmann_json CONFIG REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(prometheus-cpp CONFIG REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)

mhics_library(host
  SOURCES
    host/catalog.cc
    host/driver.cc
    host/driver_frame.cc
    host/driver_rules.cc
    host/editor.cc
    host/frame_pool.cc
    host/frame_tally.cc
    host/frame_work.cc
    host/history.cc
    host/host.cc
    host/host_history.cc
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
    host/storage_watch.cc
    host/streams.cc
    host/transfer.cc
    host/translation.cc
    host/version.cc
  PUBLIC absl::function_ref mhics::codec mhics::storage Threads::Threads
  PRIVATE absl::strings)

mhics_library(snapshots
  SOURCES
    snapshots/archetype_files.cc
    snapshots/backups.cc
    snapshots/diff.cc
    snapshots/export_file.cc
    snapshots/lineage.cc
    snapshots/pacer.cc
    snapshots/patching.cc
    snapshots/restore.cc
    snapshots/rule_diff.cc
    snapshots/schedule.cc
    snapshots/selection.cc
    snapshots/shelf.cc
    snapshots/snapshots.cc
    store_check.cc
  PUBLIC mhics::host
  PRIVATE absl::strings absl::time)

# Brains, decisions and streams as the admin calls show them. No gRPC.
mhics_library(reports SOURCES brain_report.cc explain_calls.cc PUBLIC mhics::host PRIVATE absl::strings)

mhics_library(cluster
  SOURCES
    cluster/answers.cc
    cluster/claimer.cc
    cluster/custodian.cc
    cluster/data_folder.cc
    cluster/node.cc
    cluster/node_admin.cc
    cluster/peers.cc
    cluster/upload.cc
    cluster/upload_archetypes.cc
    cluster/upload_snapshots.cc
    cluster/working_store.cc
  PUBLIC mhics::host mhics::postgres
  PRIVATE absl::strings mhics::reports mhics::snapshots)

# Who may come in, and the HTTP port that lets them. No gRPC.
mhics_library(access
  SOURCES
    access/audit_log.cc
    access/gate.cc
    access/keyring.cc
    access/policy.cc
    address.cc
    descriptor_budget.cc
    http_connection.cc
    http_listener.cc
    tcp_listener.cc
  PUBLIC absl::function_ref mhics::credentials
  PRIVATE absl::strings absl::time mhics::codec nlohmann_json::nlohmann_json PkgConfig::httplib
          Threads::Threads)

# The inspector's page builds on the style and the drawing code of the arena's reports.
set(page compromise.js flow.js icon.svg index.html inspector.css npc.js overview.js parts.js
         sign_in.js start.js)
list(TRANSFORM page PREPEND server/inspector/page/)
mhics_built_in_files(HEADER mhics/server/inspector/page_files.h NAMESPACE mhics::inspector
                     FILES ${page} arena/report/charts.js arena/report/page.css)

mhics_library(server
  SOURCES
    ${CMAKE_CURRENT_BINARY_DIR}/built_in_files.cc
    access/grpc_access.cc
    admin_service.cc
    clock_watch.cc
    decision_service.cc
    inspector/inspector.cc
    inspector/learning_curve.cc
    inspector/overview.cc
    learning_totals.cc
    metric_families.cc
    metrics.cc
    play_request.cc
    server.cc
    snapshot_handlers.cc
    steering_handlers.cc
    stream_gate.cc
  PUBLIC mhics::access mhics::cluster mhics::host mhics::reports mhics::snapshots
  PRIVATE absl::strings absl::synchronization absl::time gRPC::grpc++_reflection mhics::proto_grpc
          nlohmann_json::nlohmann_json prometheus-cpp::core)
