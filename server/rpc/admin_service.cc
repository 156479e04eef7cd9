// Joins the handlers of admin_handlers.h to gRPC, the gate and the cluster.

#include <memory>
#include <utility>

#include "mhics/codec/util/status_macros.h"
#include "mhics/server/cluster/node.h"
#include "mhics/server/rpc/admin_handlers.h"
#include "mhics/server/rpc/grpc_access.h"
#include "mhics/server/rpc/services.h"
#include "mhics/v1/admin.grpc.pb.h"

namespace mhics {
namespace {

#define MHICS_UNARY_METHOD(Rpc)                                                   \
  grpc::Status Rpc(grpc::ServerContext* context, const v1::Rpc##Request* request, \
                   v1::Rpc##Response* response) override {                        \
    return Serve(context, #Rpc, request, response);                               \
  }
#define MHICS_STREAMING_METHOD(Rpc)                                               \
  grpc::Status Rpc(grpc::ServerContext* context, const v1::Rpc##Request* request, \
                   grpc::ServerWriter<v1::Rpc##Response>* writer) override {      \
    return Serve(context, #Rpc, request, writer);                                 \
  }

class AdminService final : public v1::AdminService::Service {
 public:
  AdminService(Gate& gate, const AdminContext& admin) : gate_(gate), admin_(admin) {}

  MHICS_ADMIN_RPCS(MHICS_UNARY_METHOD, MHICS_STREAMING_METHOD)

  grpc::Status ImportSnapshot(grpc::ServerContext* context,
                              grpc::ServerReader<v1::ImportSnapshotRequest>* reader,
                              v1::ImportSnapshotResponse* response) override {
    // The audit log needs the name in the first piece, but a caller without a token is not waited
    // for.
    if (const absl::Status admitted = gate_.Admit(AttemptOf(*context, __func__)); !admitted.ok()) {
      return ToGrpc(admitted);
    }
    v1::ImportSnapshotRequest first;
    bool has_first = reader->Read(&first);
    v1::ImportSnapshotRequest named;
    if (first.has_name()) named.set_name(first.name());
    return Guard(context, __func__, &named, [&] {
      const auto info = admin_.snapshots.Import([&](v1::ImportSnapshotRequest& piece) {
        if (!std::exchange(has_first, false)) return reader->Read(&piece);
        piece = std::move(first);
        return true;
      });
      if (info.ok()) *response->mutable_snapshot() = *info;
      return info.status();
    });
  }

 private:
  template <typename Request, typename Response>
  grpc::Status Serve(grpc::ServerContext* context, const char* call, const Request* request,
                     Response* response) {
    return Guard(context, call, request, [&] {
      ASSIGN_OR_RETURN(*response, Handle(admin_, *request));
      return absl::OkStatus();
    });
  }

  template <typename Request, typename Response>
  grpc::Status Serve(grpc::ServerContext* context, const char* call, const Request* request,
                     grpc::ServerWriter<Response>* writer) {
    const Replies<Response> replies = {
        .send = [writer](const Response& response) { return writer->Write(response); },
        .cancelled = [context] { return context->IsCancelled(); }};
    return Guard(context, call, request, [&] { return Handle(admin_, *request, replies); });
  }

  // Every RPC does all of its work inside this. `call` is its name.
  grpc::Status Guard(const grpc::ServerContext* context, const char* call,
                     const google::protobuf::Message* request,
                     absl::FunctionRef<absl::Status()> work) {
    return ToGrpc(gate_.Run(AttemptOf(*context, call, request), [&] {
      return admin_.node != nullptr ? admin_.node->RunAdminCall(work) : work();
    }));
  }

  Gate& gate_;
  const AdminContext admin_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeAdminService(Gate& gate, Host& host, Snapshots& snapshots,
                                                Backups& backups, Node* node) {
  return std::make_unique<AdminService>(gate, AdminContext{host, snapshots, backups, node});
}

}  // namespace mhics
