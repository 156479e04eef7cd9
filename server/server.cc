#include "mhics/server/server.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <atomic>
#include <chrono>
#include <functional>
#include <mutex>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/synchronization/mutex.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/server/access/address.h"
#include "mhics/server/access/descriptor_budget.h"
#include "mhics/server/access/gate.h"
#include "mhics/server/access/policy.h"
#include "mhics/server/access/tcp_listener.h"
#include "mhics/server/cluster/node.h"
#include "mhics/server/host/expiry.h"
#include "mhics/server/host/rollouts.h"
#include "mhics/server/host/storage_watch.h"
#include "mhics/server/host/ticker.h"
#include "mhics/server/http/http_listener.h"
#include "mhics/server/inspector/inspector.h"
#include "mhics/server/metrics/clock_watch.h"
#include "mhics/server/metrics/metrics.h"
#include "mhics/server/rpc/grpc_access.h"
#include "mhics/server/rpc/services.h"
#include "mhics/server/snapshots/archetype_files.h"
#include "mhics/server/snapshots/backups.h"
#include "mhics/server/snapshots/schedule.h"
#include "mhics/server/snapshots/snapshots.h"
#include "mhics/storage/envelope.h"

namespace mhics {
namespace {

// The only name of the health service that a failing disk turns off. A probe that restarts the
// server must not ask for it, as unsaved brains are in memory alone.
constexpr const char* kStorageHealth = "mhics.storage";
// Games may send keepalives of their own this often.
constexpr int kMinClientPingIntervalMs = 1'000;
constexpr int kPublishTries = 32;
constexpr std::chrono::milliseconds kRolloutReview(500);
constexpr std::chrono::seconds kHousekeeping(1);
// For unary calls to finish at shutdown. Streams never end by themselves.
constexpr std::chrono::milliseconds kShutdownGrace(250);

void SetUpGrpcOnce() {
  static std::once_flag once;
  std::call_once(once, [] {
    // Debian's Abseil has it on, which adds a fifth to the cost of a round trip.
    absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
    grpc::EnableDefaultHealthCheckService(true);
    grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  });
}

void Configure(grpc::ServerBuilder& builder, const ServerOptions& options) {
  builder.SetMaxReceiveMessageSize(static_cast<int>(options.host.limits.max_request_size));
  // A game that vanishes loses its brains within the sum of these two.
  const int third_ms = static_cast<int>(options.client_timeout.count() * 1000 / 3);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, third_ms);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 2 * third_ms);
  // Newer gRPC times out an unanswered ping by this instead, and by default after a minute.
  builder.AddChannelArgument("grpc.http2.ping_timeout_ms", 2 * third_ms);
  // The same bound on a connection that never finishes its handshake.
  builder.AddChannelArgument(GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS, 3 * third_ms);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS,
                             kMinClientPingIntervalMs);
}

// Gives gRPC each connection that the budget has room for.
absl::Status ServeGrpc(TcpListener& port, DescriptorBudget& budget,
                       grpc::experimental::ExternalConnectionAcceptor& acceptor,
                       std::chrono::duration<double> client_timeout) {
  const int timeout_ms = static_cast<int>(client_timeout.count() * 1000);
  return port.Listen(
      /*threads=*/1, [&budget, &acceptor, timeout_ms, listener = port.socket()](int socket) {
        const std::optional<int> admitted = budget.Admit(socket);
        if (!admitted) return;
        // gRPC does this on its own sockets, as a keepalive cannot pass data that is stuck.
        setsockopt(*admitted, IPPROTO_TCP, TCP_USER_TIMEOUT, &timeout_ms, sizeof timeout_ms);
        grpc::experimental::ExternalConnectionAcceptor::NewConnectionParameters connection;
        connection.listener_fd = listener;
        connection.fd = *admitted;
        acceptor.HandleNewConnection(&connection);
      });
}

// The names that /metrics answers to; none stands for all. Where only loopback protects it, a web
// site must not read it through a browser on this machine.
std::vector<std::string> MetricsHosts(const AccessOptions& access, std::vector<std::string> own) {
  if (access.HasTls() || access.HasTokens() || access.insecure) return {};
  own.emplace_back("0.0.0.0");
  return own;
}

void ServeHttp(const Metrics* metrics, const std::vector<std::string>& metrics_hosts,
               inspector::Inspector* inspector, const HttpExchange& exchange) {
  if (exchange.path() == "/metrics") {
    // Every browser names a host.
    if (!metrics_hosts.empty() && !exchange.Header("Host").empty() &&
        !exchange.IsAddressedTo(metrics_hosts)) {
      return exchange.ReplyText(
          403, "scrape it as localhost, by a numeric address, or by a name in --inspector-host");
    }
    if (const absl::Status admitted = exchange.Admit(kMetricsCall); !admitted.ok()) {
      return exchange.ReplyText(HttpStatus(admitted), std::string(admitted.message()));
    }
    exchange.Reply(200, "text/plain; version=0.0.4", metrics->Scrape());
  } else if (inspector != nullptr) {
    inspector->Serve(exchange);
  } else {
    exchange.ReplyText(404, "the inspector is off (see --inspector); the metrics are at /metrics");
  }
}

absl::StatusOr<std::unique_ptr<TcpListener>> BindPort(const char* flag, const std::string& text,
                                                      const AccessOptions& access) {
  ASSIGN_OR_RETURN(const Address address, ResolveListenAddress(text));
  RETURN_IF_ERROR(CheckExposure(flag, address, access));
  if (!address.IsLoopback() && !IsProtected(access)) {
    access.warn(absl::StrCat(flag, " ", text, " is open to other machines by --insecure"));
  }
  return TcpListener::Bind(address, access.warn);
}

// What fails is tried again the next time.
void ReviewRollouts(Host& host, Node* node) {
  const auto review = [&] { return Rollouts(host).AbortWorse(); };
  if (!Rollouts(host).AnyRuns() || (node != nullptr && (!node->Leads() || node->DatabaseAway())))
    return;
  (node != nullptr ? node->RunAdminCall(review) : review()).IgnoreError();
}

// Likewise.
void ExpireBrains(Expiry& expiry, Node* node, const std::atomic<bool>& stopping) {
  if (node != nullptr && (!node->Leads() || node->DatabaseAway())) return;
  for (const ArchetypeVersion* version : expiry.TakeDue()) {
    const auto sweep = [&] { return expiry.Sweep(*version, [&](double) { return !stopping; }); };
    (node != nullptr ? node->RunAdminCall(sweep) : sweep()).IgnoreError();
  }
}

}  // namespace

struct Server::Parts {
  ~Parts() {
    if (node != nullptr) node->Close();
  }

  std::unique_ptr<DescriptorBudget> descriptors;
  std::unique_ptr<Gate> gate;
  std::shared_ptr<grpc::ServerCredentials> credentials;
  std::unique_ptr<Node> node;  // Null unless it is in a cluster.
  std::unique_ptr<Host> host;
  std::unique_ptr<Snapshots> snapshots;
  std::unique_ptr<Backups> backups;
  std::unique_ptr<SnapshotSchedule> schedule;
  std::unique_ptr<Metrics> metrics;
  std::unique_ptr<ClockWatch> clock_watch;
  std::unique_ptr<inspector::Inspector> inspector;  // Null if it is off.
  std::unique_ptr<HttpListener> http;
  std::unique_ptr<grpc::Service> decisions;
  std::unique_ptr<grpc::Service> admin;
  std::unique_ptr<grpc::Server> grpc;
  std::unique_ptr<grpc::experimental::ExternalConnectionAcceptor> acceptor;
  std::unique_ptr<TcpListener> grpc_port;
  std::unique_ptr<StorageWatch> storage_watch;
  std::optional<Ticker> rollout_watch;
  std::atomic<bool> stopping = false;
  std::optional<Ticker> housekeeping;
  std::string listen_address;
  std::string metrics_address;
};

absl::StatusOr<std::unique_ptr<Server>> Server::Start(
    Store& store, std::span<const std::shared_ptr<const Archetype>> archetypes,
    ServerOptions options) {
  auto parts = std::make_unique<Parts>();
  ASSIGN_OR_RETURN(parts->grpc_port, BindPort("--listen", options.listen_address, options.access));
  ASSIGN_OR_RETURN(auto http_port, BindPort("--metrics", options.metrics_address, options.access));
  const Address http_address = http_port->address();
  parts->listen_address = parts->grpc_port->address().ToString();
  parts->metrics_address = http_address.ToString();
  parts->descriptors = std::make_unique<DescriptorBudget>(options.access.warn);
  ASSIGN_OR_RETURN(parts->gate, Gate::Open(options.access));
  options.host.announce = std::bind_front(&AuditLog::Announce, &parts->gate->audit_log());
  options.host.frees_versions = options.cluster.conninfo.empty();
  if (!options.cluster.conninfo.empty()) {
    ASSIGN_OR_RETURN(parts->node, Node::Join(store, options.cluster, options.host.warn));
  }
  Node* const node = parts->node.get();
  ASSIGN_OR_RETURN(parts->host, node != nullptr ? node->OpenHost(archetypes, options.host)
                                                : Host::Open(store, archetypes, options.host));
  RETURN_IF_ERROR(MarkStoreFormat(store));
  ASSIGN_OR_RETURN(const uint64_t recorded_since, UseRecordedSince(parts->host->store()));
  parts->host->set_unknown_used_at(recorded_since);
  ASSIGN_OR_RETURN(parts->snapshots,
                   Snapshots::Open(parts->host->store(), *parts->host, options.host.warn));
  const auto publish = [&] {
    return PublishFiles(*parts->host, *parts->snapshots, store, archetypes,
                        options.host.discard_learning);
  };
  absl::Status published = absl::AbortedError("");
  // Nodes that start together race to publish the same files.
  for (int tries = 0; absl::IsAborted(published) && tries < kPublishTries; ++tries) {
    published = node != nullptr ? node->RunAdminCall(publish) : publish();
  }
  RETURN_IF_ERROR(published);
  parts->backups = std::make_unique<Backups>(store, *parts->host, std::move(options.backup_folder),
                                             options.backup_keep);
  parts->metrics = std::make_unique<Metrics>(MetricSources{
      .host = *parts->host,
      .store = store,
      .snapshots = parts->snapshots->stats(),
      .save_interval = node != nullptr ? options.cluster.save_interval : options.host.save_interval,
      .snapshot_interval = options.snapshot_interval,
      .gate = parts->gate.get(),
      .descriptors = parts->descriptors.get(),
      .node = node});
  parts->clock_watch = std::make_unique<ClockWatch>(*parts->metrics, options.access.warn);
  std::vector<std::string> names = options.access.inspector_hosts;
  names.insert(names.end(), {http_address.host, ParseAddress(options.metrics_address)->host});
  if (options.inspector.value_or(http_address.IsLoopback())) {
    parts->inspector = std::make_unique<inspector::Inspector>(*parts->host, parts->node.get(),
                                                              *parts->metrics, names);
  }
  parts->http = std::make_unique<HttpListener>(
      std::move(http_port), *parts->gate,
      std::bind_front(ServeHttp, parts->metrics.get(), MetricsHosts(options.access, names),
                      parts->inspector.get()));
  RETURN_IF_ERROR(parts->http->Start());
  parts->decisions =
      MakeDecisionService(*parts->gate, *parts->host, *parts->metrics, options.client_timeout);
  parts->admin =
      MakeAdminService(*parts->gate, *parts->host, *parts->snapshots, *parts->backups, node);

  SetUpGrpcOnce();
  grpc::ServerBuilder builder;
  Configure(builder, options);
  parts->credentials = MakeServerCredentials(*parts->gate);
  parts->acceptor = builder.experimental().AddExternalConnectionAcceptor(
      grpc::ServerBuilder::experimental_type::ExternalConnectionType::FROM_FD, parts->credentials);
  builder.RegisterService(parts->decisions.get());
  builder.RegisterService(parts->admin.get());
  parts->grpc = builder.BuildAndStart();
  if (parts->grpc == nullptr) return absl::InternalError("gRPC did not start");
  for (const char* service :
       {"mhics.v1.DecisionService", "mhics.v1.AdminService", kStorageHealth}) {
    parts->grpc->GetHealthCheckService()->SetServingStatus(service, true);
  }
  RETURN_IF_ERROR(
      ServeGrpc(*parts->grpc_port, *parts->descriptors, *parts->acceptor, options.client_timeout));
  parts->storage_watch = std::make_unique<StorageWatch>(
      *parts->host, [health = parts->grpc->GetHealthCheckService()](bool failing) {
        health->SetServingStatus(kStorageHealth, !failing);
      });
  parts->rollout_watch.emplace(kRolloutReview,
                               [&host = *parts->host, node] { ReviewRollouts(host, node); });
  parts->housekeeping.emplace(kHousekeeping, [expiry = Expiry(*parts->host), node, &store,
                                              &stopping = parts->stopping]() mutable {
    ExpireBrains(expiry, node, stopping);
    store.Reclaim(stopping);
  });
  if (options.snapshot_interval.count() > 0) {
    parts->schedule = std::make_unique<SnapshotSchedule>(parts->host->store(), *parts->snapshots,
                                                         options.snapshot_interval,
                                                         options.snapshot_keep, options.host.warn);
  }
  return std::unique_ptr<Server>(new Server(std::move(parts)));
}

Server::Server(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}

Server::~Server() {
  if (parts_->grpc != nullptr) Shutdown().IgnoreError();
}

const std::string& Server::listen_address() const { return parts_->listen_address; }

const std::string& Server::metrics_address() const { return parts_->metrics_address; }

bool Server::serves_inspector() const { return parts_->inspector != nullptr; }

absl::Status Server::Shutdown() {
  if (parts_->node != nullptr) parts_->node->BeginDrain();
  parts_->schedule.reset();
  parts_->rollout_watch.reset();
  parts_->stopping = true;
  parts_->housekeeping.reset();
  if (parts_->grpc != nullptr) {
    parts_->grpc->GetHealthCheckService()->Shutdown();
    parts_->storage_watch.reset();
    parts_->grpc_port.reset();
    parts_->grpc->Shutdown(std::chrono::system_clock::now() + kShutdownGrace);
    parts_->grpc.reset();
  }
  return parts_->node != nullptr ? parts_->node->Drain() : parts_->host->SaveAll();
}

}  // namespace mhics
