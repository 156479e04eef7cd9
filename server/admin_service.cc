#include <algorithm>
#include <cstddef>
#include <memory>
#include <utility>

#include "mhics/server/admin_call.h"
#include "mhics/server/brain_report.h"
#include "mhics/server/explain_calls.h"
#include "mhics/server/services.h"
#include "mhics/server/snapshot_handlers.h"
#include "mhics/server/steering_handlers.h"
#include "mhics/v1/admin.grpc.pb.h"

namespace mhics {
namespace {

// With ids and names at their longest, a page is still far below gRPC's limit on a message.

// These two join the handlers of admin_call.h to gRPC.
template <typename Response>
grpc::Status Answer(absl::StatusOr<Response> result, Response* response) {
  if (result.ok()) *response = *std::move(result);
  return ToGrpc(result.status());
}

template <typename Response>
Replies<Response> RepliesTo(grpc::ServerContext* context, grpc::ServerWriter<Response>* writer) {
  return {.send = [writer](const Response& response) { return writer->Write(response); },
          .cancelled = [context] { return context->IsCancelled(); }};
}

class AdminService final : public v1::AdminService::Service {
 public:
  AdminService(Host& host, Snapshots& snapshots, Backups& backups)
      : host_(host), snapshots_(snapshots), backups_(backups) {}

  grpc::Status CreateSnapshot(grpc::ServerContext* context,
                              const v1::CreateSnapshotRequest* request,
                              grpc::ServerWriter<v1::CreateSnapshotResponse>* writer) override {
    return ToGrpc(Handle(snapshots_, *request, RepliesTo(context, writer)));
  }

  grpc::Status RestoreSnapshot(grpc::ServerContext* context,
                               const v1::RestoreSnapshotRequest* request,
                               grpc::ServerWriter<v1::RestoreSnapshotResponse>* writer) override {
    return ToGrpc(Handle(snapshots_, *request, RepliesTo(context, writer)));
  }

  grpc::Status DiffSnapshots(grpc::ServerContext* context, const v1::DiffSnapshotsRequest* request,
                             grpc::ServerWriter<v1::DiffSnapshotsResponse>* writer) override {
    return ToGrpc(Handle(snapshots_, *request, RepliesTo(context, writer)));
  }

  grpc::Status CreateBackup(grpc::ServerContext* context, const v1::CreateBackupRequest* request,
                            grpc::ServerWriter<v1::CreateBackupResponse>* writer) override {
    return ToGrpc(Handle(backups_, *request, RepliesTo(context, writer)));
  }

  grpc::Status ListSnapshots(grpc::ServerContext* /*context*/,
                             const v1::ListSnapshotsRequest* request,
                             v1::ListSnapshotsResponse* response) override {
    *response = snapshots_.shelf().List(*request);
    return grpc::Status::OK;
  }

  grpc::Status DeleteSnapshot(grpc::ServerContext* /*context*/,
                              const v1::DeleteSnapshotRequest* request,
                              v1::DeleteSnapshotResponse* /*response*/) override {
    return ToGrpc(snapshots_.shelf().Delete(request->name()));
  }

  grpc::Status ExportSnapshot(grpc::ServerContext* context,
                              const v1::ExportSnapshotRequest* request,
                              grpc::ServerWriter<v1::ExportSnapshotResponse>* writer) override {
    return ToGrpc(snapshots_.Export(*request, RepliesTo(context, writer).send));
  }

  grpc::Status ImportSnapshot(grpc::ServerContext* /*context*/,
                              grpc::ServerReader<v1::ImportSnapshotRequest>* reader,
                              v1::ImportSnapshotResponse* response) override {
    const auto info = snapshots_.Import([reader](auto& piece) { return reader->Read(&piece); });
    if (info.ok()) *response->mutable_snapshot() = *info;
    return ToGrpc(info.status());
  }

  grpc::Status ListBackups(grpc::ServerContext* /*context*/, const v1::ListBackupsRequest* request,
                           v1::ListBackupsResponse* response) override {
    return Answer(backups_.List(*request), response);
  }

  grpc::Status ListBrains(grpc::ServerContext* /*context*/, const v1::ListBrainsRequest* request,
                          v1::ListBrainsResponse* response) override {
    return Answer(mhics::ListBrains(host_, *request), response);
  }

  grpc::Status ExplainBrain(grpc::ServerContext* /*context*/,
                            const v1::ExplainBrainRequest* request,
                            v1::ExplainBrainResponse* response) override {
    return Answer(mhics::ExplainBrain(host_, *request), response);
  }

  grpc::Status SetBrainHistory(grpc::ServerContext* /*context*/,
                               const v1::SetBrainHistoryRequest* request,
                               v1::SetBrainHistoryResponse* response) override {
    return Answer(mhics::SetBrainHistory(host_, *request), response);
  }

  grpc::Status GetBrainHistory(grpc::ServerContext* context,
                               const v1::GetBrainHistoryRequest* request,
                               grpc::ServerWriter<v1::GetBrainHistoryResponse>* writer) override {
    return ToGrpc(mhics::GetBrainHistory(host_, *request, RepliesTo(context, writer)));
  }

  grpc::Status ListStreams(grpc::ServerContext* /*context*/, const v1::ListStreamsRequest* request,
                           v1::ListStreamsResponse* response) override {
    return Answer(mhics::ListStreams(host_, *request), response);
  }

  grpc::Status RecordStream(grpc::ServerContext* context, const v1::RecordStreamRequest* request,
                            grpc::ServerWriter<v1::RecordStreamResponse>* writer) override {
    return ToGrpc(mhics::RecordStream(host_, *request, RepliesTo(context, writer)));
  }

  grpc::Status GetBrain(grpc::ServerContext* /*context*/, const v1::GetBrainRequest* request,
                        v1::GetBrainResponse* response) override {
    const auto brain = host_.Inspect(request->id());
    if (!brain.ok()) return ToGrpc(brain.status());
    *response = ReportBrain(*brain, host_.catalog(), request->top_rules());
    return grpc::Status::OK;
  }

  grpc::Status ApplyArchetype(grpc::ServerContext* context,
                              const v1::ApplyArchetypeRequest* request,
                              grpc::ServerWriter<v1::ApplyArchetypeResponse>* writer) override {
    return ToGrpc(Handle(host_, *request, RepliesTo(context, writer)));
  }

  grpc::Status ListArchetypes(grpc::ServerContext* /*context*/,
                              const v1::ListArchetypesRequest* request,
                              v1::ListArchetypesResponse* response) override {
    return Answer(Handle(host_, *request), response);
  }

  grpc::Status GetArchetype(grpc::ServerContext* /*context*/,
                            const v1::GetArchetypeRequest* request,
                            v1::GetArchetypeResponse* response) override {
    return Answer(Handle(host_, *request), response);
  }

  grpc::Status SteerBrains(grpc::ServerContext* context, const v1::SteerBrainsRequest* request,
                           grpc::ServerWriter<v1::SteerBrainsResponse>* writer) override {
    return ToGrpc(Handle(host_, snapshots_, *request, RepliesTo(context, writer)));
  }

  grpc::Status DeleteBrains(grpc::ServerContext* context, const v1::DeleteBrainsRequest* request,
                            grpc::ServerWriter<v1::DeleteBrainsResponse>* writer) override {
    return ToGrpc(Handle(host_, snapshots_, *request, RepliesTo(context, writer)));
  }

  grpc::Status CloneBrain(grpc::ServerContext* /*context*/, const v1::CloneBrainRequest* request,
                          v1::CloneBrainResponse* response) override {
    return Answer(Handle(host_, *request), response);
  }

  grpc::Status PromoteBrain(grpc::ServerContext* /*context*/,
                            const v1::PromoteBrainRequest* request,
                            v1::PromoteBrainResponse* response) override {
    return Answer(Handle(host_, *request), response);
  }

  grpc::Status UnpromoteBrain(grpc::ServerContext* /*context*/,
                              const v1::UnpromoteBrainRequest* request,
                              v1::UnpromoteBrainResponse* response) override {
    return Answer(Handle(host_, *request), response);
  }

  grpc::Status ExportBrain(grpc::ServerContext* /*context*/, const v1::ExportBrainRequest* request,
                           v1::ExportBrainResponse* response) override {
    return Answer(Handle(host_, *request), response);
  }

 private:
  Host& host_;
  Snapshots& snapshots_;
  Backups& backups_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeAdminService(Host& host, Snapshots& snapshots,
                                                Backups& backups) {
  return std::make_unique<AdminService>(host, snapshots, backups);
}

}  // namespace mhics
