#include <algorithm>
#include <cstddef>
#include <memory>
#include <utility>

#include "mhics/server/cluster/node.h"
#include "mhics/server/reports/admin_call.h"
#include "mhics/server/reports/brain_report.h"
#include "mhics/server/reports/explain_calls.h"
#include "mhics/server/rpc/grpc_access.h"
#include "mhics/server/rpc/services.h"
#include "mhics/server/rpc/snapshot_handlers.h"
#include "mhics/server/rpc/steering_handlers.h"
#include "mhics/v1/admin.grpc.pb.h"

namespace mhics {
namespace {

// These two join the handlers of admin_call.h to gRPC.
template <typename Response>
absl::Status Answer(absl::StatusOr<Response> result, Response* response) {
  if (result.ok()) *response = std::move(*result);
  return result.status();
}

template <typename Response>
Replies<Response> RepliesTo(grpc::ServerContext* context, grpc::ServerWriter<Response>* writer) {
  return {.send = [writer](const Response& response) { return writer->Write(response); },
          .cancelled = [context] { return context->IsCancelled(); }};
}

class AdminService final : public v1::AdminService::Service {
 public:
  AdminService(Gate& gate, Host& host, Snapshots& snapshots, Backups& backups, Node* node)
      : gate_(gate), host_(host), snapshots_(snapshots), backups_(backups), node_(node) {}

  grpc::Status CreateSnapshot(grpc::ServerContext* context,
                              const v1::CreateSnapshotRequest* request,
                              grpc::ServerWriter<v1::CreateSnapshotResponse>* writer) override {
    return Guard(context, __func__, request,
                 [&] { return Handle(snapshots_, *request, RepliesTo(context, writer)); });
  }

  grpc::Status RestoreSnapshot(grpc::ServerContext* context,
                               const v1::RestoreSnapshotRequest* request,
                               grpc::ServerWriter<v1::RestoreSnapshotResponse>* writer) override {
    return Guard(context, __func__, request,
                 [&] { return Handle(snapshots_, *request, RepliesTo(context, writer)); });
  }

  grpc::Status DiffSnapshots(grpc::ServerContext* context, const v1::DiffSnapshotsRequest* request,
                             grpc::ServerWriter<v1::DiffSnapshotsResponse>* writer) override {
    return Guard(context, __func__, request,
                 [&] { return Handle(snapshots_, *request, RepliesTo(context, writer)); });
  }

  grpc::Status CreateBackup(grpc::ServerContext* context, const v1::CreateBackupRequest* request,
                            grpc::ServerWriter<v1::CreateBackupResponse>* writer) override {
    return Guard(context, __func__, request,
                 [&] { return Handle(backups_, *request, RepliesTo(context, writer)); });
  }

  grpc::Status ListSnapshots(grpc::ServerContext* context, const v1::ListSnapshotsRequest* request,
                             v1::ListSnapshotsResponse* response) override {
    return Guard(context, __func__, request, [&] {
      absl::Status status = snapshots_.Refresh();
      *response = snapshots_.shelf().List(*request);
      return status;
    });
  }

  grpc::Status DeleteSnapshot(grpc::ServerContext* context,
                              const v1::DeleteSnapshotRequest* request,
                              v1::DeleteSnapshotResponse* /*response*/) override {
    return Guard(context, __func__, request,
                 [&] { return snapshots_.shelf().Delete(request->name()); });
  }

  grpc::Status ExportSnapshot(grpc::ServerContext* context,
                              const v1::ExportSnapshotRequest* request,
                              grpc::ServerWriter<v1::ExportSnapshotResponse>* writer) override {
    return Guard(context, __func__, request,
                 [&] { return snapshots_.Export(*request, RepliesTo(context, writer).send); });
  }

  grpc::Status ImportSnapshot(grpc::ServerContext* context,
                              grpc::ServerReader<v1::ImportSnapshotRequest>* reader,
                              v1::ImportSnapshotResponse* response) override {
    // The audit log needs the name in the first piece, but a stranger is not waited for.
    if (const absl::Status admitted = gate_.Admit(AttemptOf(*context, __func__)); !admitted.ok()) {
      return ToGrpc(admitted);
    }
    v1::ImportSnapshotRequest first;
    bool has_first = reader->Read(&first);
    v1::ImportSnapshotRequest named;
    if (first.has_name()) named.set_name(first.name());
    return Guard(context, __func__, &named, [&] {
      const auto info = snapshots_.Import([&](v1::ImportSnapshotRequest& piece) {
        if (!std::exchange(has_first, false)) return reader->Read(&piece);
        piece = std::move(first);
        return true;
      });
      if (info.ok()) *response->mutable_snapshot() = *info;
      return info.status();
    });
  }

  grpc::Status ListBackups(grpc::ServerContext* context, const v1::ListBackupsRequest* request,
                           v1::ListBackupsResponse* response) override {
    return Guard(context, __func__, request,
                 [&] { return Answer(backups_.List(*request), response); });
  }

  grpc::Status ListBrains(grpc::ServerContext* context, const v1::ListBrainsRequest* request,
                          v1::ListBrainsResponse* response) override {
    return Guard(context, __func__, request,
                 [&] { return Answer(mhics::ListBrains(host_, *request), response); });
  }

  grpc::Status ExplainBrain(grpc::ServerContext* context, const v1::ExplainBrainRequest* request,
                            v1::ExplainBrainResponse* response) override {
    return Guard(context, __func__, request,
                 [&] { return Answer(mhics::ExplainBrain(host_, *request), response); });
  }

  grpc::Status SetBrainHistory(grpc::ServerContext* context,
                               const v1::SetBrainHistoryRequest* request,
                               v1::SetBrainHistoryResponse* response) override {
    return Guard(context, __func__, request, [&] {
      if (node_ != nullptr) return node_->SetHistory(*request);
      return Answer(mhics::SetBrainHistory(host_, *request), response);
    });
  }

  grpc::Status GetBrainHistory(grpc::ServerContext* context,
                               const v1::GetBrainHistoryRequest* request,
                               grpc::ServerWriter<v1::GetBrainHistoryResponse>* writer) override {
    return Guard(context, __func__, request, [&] {
      if (node_ != nullptr) return node_->GetHistory(*request, RepliesTo(context, writer));
      return mhics::GetBrainHistory(host_, *request, RepliesTo(context, writer));
    });
  }

  grpc::Status ListStreams(grpc::ServerContext* context, const v1::ListStreamsRequest* request,
                           v1::ListStreamsResponse* response) override {
    return Guard(context, __func__, request, [&] {
      if (node_ != nullptr) return Answer(node_->ListStreams(*request), response);
      return Answer(mhics::ListStreams(host_, *request), response);
    });
  }

  grpc::Status RecordStream(grpc::ServerContext* context, const v1::RecordStreamRequest* request,
                            grpc::ServerWriter<v1::RecordStreamResponse>* writer) override {
    return Guard(context, __func__, request, [&] {
      const absl::Status here =
          node_ != nullptr ? node_->CheckOwnStream(request->stream()) : absl::OkStatus();
      return here.ok() ? mhics::RecordStream(host_, *request, RepliesTo(context, writer)) : here;
    });
  }

  grpc::Status GetBrain(grpc::ServerContext* context, const v1::GetBrainRequest* request,
                        v1::GetBrainResponse* response) override {
    return Guard(context, __func__, request, [&] {
      const auto brain = host_.Inspect(request->id());
      if (brain.ok()) *response = ReportBrain(*brain, host_.catalog(), request->top_rules());
      return brain.status();
    });
  }

  grpc::Status ApplyArchetype(grpc::ServerContext* context,
                              const v1::ApplyArchetypeRequest* request,
                              grpc::ServerWriter<v1::ApplyArchetypeResponse>* writer) override {
    return Guard(context, __func__, request,
                 [&] { return Handle(host_, snapshots_, *request, RepliesTo(context, writer)); });
  }

  grpc::Status ListArchetypes(grpc::ServerContext* context,
                              const v1::ListArchetypesRequest* request,
                              v1::ListArchetypesResponse* response) override {
    return Guard(context, __func__, request,
                 [&] { return Answer(Handle(host_, *request), response); });
  }

  grpc::Status GetArchetype(grpc::ServerContext* context, const v1::GetArchetypeRequest* request,
                            v1::GetArchetypeResponse* response) override {
    return Guard(context, __func__, request,
                 [&] { return Answer(Handle(host_, *request), response); });
  }

  grpc::Status SteerBrains(grpc::ServerContext* context, const v1::SteerBrainsRequest* request,
                           grpc::ServerWriter<v1::SteerBrainsResponse>* writer) override {
    return Guard(context, __func__, request,
                 [&] { return Handle(host_, snapshots_, *request, RepliesTo(context, writer)); });
  }

  grpc::Status DeleteBrains(grpc::ServerContext* context, const v1::DeleteBrainsRequest* request,
                            grpc::ServerWriter<v1::DeleteBrainsResponse>* writer) override {
    return Guard(context, __func__, request,
                 [&] { return Handle(host_, snapshots_, *request, RepliesTo(context, writer)); });
  }

  grpc::Status CloneBrain(grpc::ServerContext* context, const v1::CloneBrainRequest* request,
                          v1::CloneBrainResponse* response) override {
    return Guard(context, __func__, request,
                 [&] { return Answer(Handle(host_, snapshots_, *request), response); });
  }

  grpc::Status PromoteBrain(grpc::ServerContext* context, const v1::PromoteBrainRequest* request,
                            v1::PromoteBrainResponse* response) override {
    return Guard(context, __func__, request,
                 [&] { return Answer(Handle(host_, snapshots_, *request), response); });
  }

  grpc::Status UnpromoteBrain(grpc::ServerContext* context,
                              const v1::UnpromoteBrainRequest* request,
                              v1::UnpromoteBrainResponse* response) override {
    return Guard(context, __func__, request,
                 [&] { return Answer(Handle(host_, snapshots_, *request), response); });
  }

  grpc::Status ExportBrain(grpc::ServerContext* context, const v1::ExportBrainRequest* request,
                           v1::ExportBrainResponse* response) override {
    return Guard(context, __func__, request,
                 [&] { return Answer(Handle(host_, *request), response); });
  }

 private:
  // Every RPC does all of its work inside this. `call` is its name.
  grpc::Status Guard(const grpc::ServerContext* context, const char* call,
                     const google::protobuf::Message* request,
                     absl::FunctionRef<absl::Status()> work) {
    return ToGrpc(gate_.Run(AttemptOf(*context, call, request),
                            [&] { return node_ != nullptr ? node_->RunAdminCall(work) : work(); }));
  }

  Gate& gate_;
  Host& host_;
  Snapshots& snapshots_;
  Backups& backups_;
  Node* const node_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeAdminService(Gate& gate, Host& host, Snapshots& snapshots,
                                                Backups& backups, Node* node) {
  return std::make_unique<AdminService>(gate, host, snapshots, backups, node);
}

}  // namespace mhics
