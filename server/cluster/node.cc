// A node's start, upkeep and end.

#include "mhics/server/cluster/node.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/server/cluster/peer_handlers.h"
#include "mhics/server/cluster/upload.h"
#include "mhics/storage/postgres/schema.h"

namespace mhics {
namespace {

using Span = std::chrono::duration<double>;

// Two more are the lease's and the mailbox's.
constexpr size_t kPooledConnections = 16;
constexpr int kStartTries = 32;
constexpr Span kLongestRenewalPause(1);
constexpr Span kMaintenancePause(0.25);
constexpr Span kExchangePause(0.1);
constexpr std::chrono::seconds kSweepPause(15);
constexpr std::chrono::seconds kClaimTimeout(60);
constexpr size_t kMostReleases = 4096;
// As the saver does, a round leaves a ninth of its interval to the disk.
constexpr double kCheckpointRound = 8.0 / 9;
constexpr int kCheckpointTicks = 18;

// The database, held to the cluster that `local` belongs to, or else to the one that it has now.
absl::StatusOr<sql::Target> FindCluster(Store& local, const ClusterOptions& options,
                                        const WorkingStore::Warn& warn) {
  ASSIGN_OR_RETURN(const v1::StoredNode last, WorkingStore::LastRun(local));
  sql::Target target = {.conninfo = options.conninfo,
                        .name = "mhics " + options.address,
                        .cluster = last.cluster(),
                        .idle_limit = std::max(options.lease, Span(2))};
  sql::Pool pool(target, 1);
  RETURN_IF_ERROR(MigrateSchema(pool));
  PostgresStore store(pool);
  ASSIGN_OR_RETURN(const PostgresStore::Identity identity, store.Identify());
  target.cluster = identity.cluster;
  if (identity.revision > 0) return target;
  warn("the database is empty, so this founds a new cluster, " + target.cluster);
  RETURN_IF_ERROR(Upload::StartRecording(store));
  return target;
}

// While renewals fail, nothing else waits for the database.
sql::Target GivingUpWith(const Lease& lease, sql::Target target) {
  target.keep_waiting = [&lease] { return lease.view().outage; };
  return target;
}

}  // namespace

Node::Node(Store& local, ClusterOptions options, const sql::Target& target, WorkingStore::Warn warn)
    : options_(std::move(options)),
      warn_(std::move(warn)),
      lease_(target, options_.lease),
      pool_(GivingUpWith(lease_, target), kPooledConnections),
      working_(local, stats_, warn_),
      peers_(pool_, lease_, store_, [this] { return ownership_->Refresh(); }) {}

absl::StatusOr<std::unique_ptr<Node>> Node::Join(Store& local, ClusterOptions options,
                                                 WorkingStore::Warn warn) {
  ASSIGN_OR_RETURN(const sql::Target target, FindCluster(local, options, warn));
  std::unique_ptr<Node> node(new Node(local, std::move(options), target, std::move(warn)));
  // Before the folder becomes a node's, so that a refusal leaves it to the single server.
  ASSIGN_OR_RETURN(node->upload_, Upload::Begin(node->options_.upload, node->store_, node->warn_));
  RETURN_IF_ERROR(node->lease_.Begin());
  RETURN_IF_ERROR(node->working_.Recover(node->pool_, node->claims_, node->incarnation()));
  RETURN_IF_ERROR(node->lease_.Renew(node->options_.address));
  node->WatchStandby();
  node->renewals_.emplace(std::min(node->options_.lease / 5, kLongestRenewalPause),
                          [self = node.get()] { self->Renew(); });
  return node;
}

absl::StatusOr<std::unique_ptr<Host>> Node::OpenHost(Catalog::Archetypes archetypes,
                                                     HostOptions options) {
  const Span checkpoint_interval = std::exchange(options.save_interval, options_.save_interval);
  options.cluster = this;
  absl::StatusOr<std::unique_ptr<Host>> host;
  // Nodes that start together race to store the same format and archetypes.
  for (int tries = 0; tries < kStartTries; ++tries) {
    ASSIGN_OR_RETURN(const PostgresStore::Identity identity, store_.Identify());
    store_.AdvanceRevision(identity.revision);
    host = Host::Open(store_, archetypes, options);
    if (!absl::IsAborted(host.status()) && !(absl::IsDataLoss(host.status()) && tries < 2)) break;
  }
  if (!host.ok()) return host;

  ownership_.emplace(**host, store_, claims_, incarnation(), stats_);
  claimer_.emplace(*ownership_, claims_, peers_, incarnation(),
                   std::chrono::duration_cast<Clock::duration>(2 * options_.lease) + kClaimTimeout,
                   stats_);
  peers_.Open([this](const v1::NodeCall& call, v1::NodeReply& reply) {
    return HandleNodeCall(*ownership_, call, reply);
  });
  if (const std::unique_ptr<Upload> upload = std::move(upload_)) {
    if (absl::Status status = upload->Finish(**host); !status.ok()) {
      Close();
      return status;
    }
  }
  maintenance_.emplace(kMaintenancePause, [this] { Maintain(); });
  next_full_renewal_ = Clock::now() + std::chrono::ceil<Clock::duration>(options_.save_interval);
  guest_renewals_.emplace(std::min(kExchangePause, options_.save_interval),
                          [this] { RenewGuests(); });
  const auto round =
      std::chrono::duration_cast<Clock::duration>(checkpoint_interval * kCheckpointRound);
  checkpoints_.emplace(checkpoint_interval / kCheckpointTicks,
                       [this, round] { working_.Advance(ownership_->host().table(), round); });
  return host;
}

Node::~Node() {
  Close();
  // A node that failed to start has no brains, and nobody should wait for its lease.
  if (!retired_ && stats_.claims == 0 && incarnation() != 0)
    RetireNode(pool_, incarnation()).IgnoreError();
}

absl::Status Node::CheckAvailable() const {
  if (lease_.age() <= options_.grace) return absl::OkStatus();
  return absl::UnavailableError(
      absl::StrCat("this node has not reached the cluster's database for more than ",
                   options_.grace.count(), " seconds (--cluster-grace); use another"));
}

void Node::WatchStandby() {
  const bool has_standby = lease_.view().synchronous_standby;
  if (std::exchange(had_standby_, has_standby) == has_standby) return;
  warn_(has_standby ? "the cluster's database has a synchronous standby now"
                    : "the cluster's database has no synchronous standby, so a failover can lose "
                      "acknowledged saves; set synchronous_standby_names");
}

void Node::Renew() {
  const bool was_away = DatabaseAway();
  const absl::Status status = lease_.Renew(options_.address);
  if (!status.ok() && !was_away) {
    pool_.DropIdleConnections();
    warn_(absl::StrCat(status.message(), "; attached brains go on for up to ",
                       options_.grace.count(), " seconds, and new claims fail"));
  }
  if (status.ok() && was_away) warn_("the cluster's database is back");
  WatchStandby();
  const absl::Status available = CheckAvailable();
  if (!std::exchange(past_grace_, !available.ok()) && past_grace_)
    warn_(std::string(available.message()));
}

void Node::RenewGuests() {
  if (DatabaseAway()) return;
  const bool all = Clock::now() >= next_full_renewal_;
  if (all)
    next_full_renewal_ = Clock::now() + std::chrono::ceil<Clock::duration>(options_.save_interval);
  claimer_->RenewGuests(all).IgnoreError();
}

// What fails here is tried again the next time.
void Node::Maintain() {
  ownership_->Guests();
  const Lease::View view = lease_.view();
  if (!view.outage.ok()) return;
  if (view.revision > store_.revision()) ownership_->Refresh().IgnoreError();
  if (view.lapses != lapses_seen_ && ownership_->ReconcileAll().ok()) lapses_seen_ = view.lapses;
  SendReleases();
  if (Clock::now() < next_sweep_) return;
  next_sweep_ = Clock::now() + kSweepPause;
  if (Leads()) SweepNodes(pool_).IgnoreError();
  const auto size = pool_.Run("SELECT pg_total_relation_size('mhics.brains')");
  if (size.ok()) stats_.table_bytes = size->Int(0, 0);
}

void Node::Release(const std::string& id, uint64_t epoch) {
  working_.Forget(id);
  const MutexLock lock(releases_mutex_);
  releases_.push_back({id, epoch});
}

void Node::SendReleases() {
  MutexLock lock(releases_mutex_);
  const std::vector<HeldClaim> due = std::exchange(releases_, {});
  lock.Unlock();
  std::span<const HeldClaim> left = due;
  while (!left.empty()) {
    const size_t count = std::min(left.size(), kMostReleases);
    if (!claims_.Release(left.first(count)).ok()) break;
    left = left.subspan(count);
  }
  lock.Lock();
  releases_.insert(releases_.end(), left.begin(), left.end());
}

void Node::BeginDrain() {
  if (claimer_) claimer_->Refuse();
  peers_.HangUp();
}

absl::Status Node::Drain() {
  if (retired_) return absl::OkStatus();
  BeginDrain();
  guest_renewals_.reset();
  checkpoints_.reset();
  if (const absl::Status saved = ownership_->host().SaveAll(); !saved.ok()) {
    const absl::Status kept = working_.Copy(ownership_->host().table().All());
    return {
        saved.code(),
        absl::StrCat(
            saved.message(),
            kept.ok() ? "; they are in --data, and reach the database when this node starts again"
                      : absl::StrCat("; nor can --data take them: ", kept.message()))};
  }
  Close();
  retired_ = true;
  absl::Status status = RetireNode(pool_, incarnation());
  status.Update(working_.Clear());
  if (!status.ok()) warn_(absl::StrCat("cannot tidy up after the last save: ", status.message()));
  return absl::OkStatus();
}

void Node::Close() {
  BeginDrain();
  guest_renewals_.reset();
  checkpoints_.reset();
  maintenance_.reset();
  peers_.Close();
  if (claimer_) claimer_->Close();
  renewals_.reset();
}

}  // namespace mhics
