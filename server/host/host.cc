#include "mhics/server/host/host.h"

#include <utility>

#include "mhics/codec/util/status_macros.h"
#include "mhics/storage/envelope.h"

namespace mhics {

absl::StatusOr<std::unique_ptr<Host>> Host::Open(Store& store, Catalog::Archetypes archetypes,
                                                 HostOptions options) {
  RETURN_IF_ERROR(EnsureStoreFormat(store));
  ASSIGN_OR_RETURN(auto catalog, Catalog::Open(store, archetypes, options.frees_versions));
  std::unique_ptr<Host> host(new Host(store, std::move(catalog), std::move(options)));
  RETURN_IF_ERROR(host->spawner_.Read(store, host->catalog()));
  return host;
}

Host::Host(Store& store, std::unique_ptr<Catalog> catalog, HostOptions options)
    : store_(store),
      catalog_(std::move(catalog)),
      options_(std::move(options)),
      table_(options_.memory_budget, options_.limits.max_resident_npcs, stats_, cluster()),
      streams_(cluster() != nullptr ? cluster()->incarnation() * Streams::kIdsOfANode : 0),
      saver_(store, cluster(), table_, stats_,
             std::chrono::duration_cast<Saver::Clock::duration>(options_.save_interval),
             options_.warn, options_.announce),
      loader_(
          options_.load_threads,
          [this](std::string_view id, Chain& chain) {
            return catalog_->ReadBrain(store_, id, &chain);
          },
          [this](bool may_wait) { MakeRoom(may_wait); }, cluster(), table_, spawner_, admitter_,
          stats_, options_.warn) {}

// Brains that have left play cannot be evicted until they are saved, so a burst of spawns must not
// outrun the disk.
void Host::MakeRoom(bool may_wait) {
  Residents backlog = stats_.saves_failing ? Residents() : table_.Backlog();
  if (may_wait && !backlog.empty()) return saver_.SaveAndWait(std::move(backlog)).IgnoreError();
  saver_.SaveNow(std::move(backlog), nullptr);
}

bool Host::StorageFailing() const {
  const auto now = std::chrono::steady_clock::now();
  const auto unsaved_for = now - std::min(now, stats_.saved_until.load());
  return stats_.saves_failing || store_.Stats().write_failing ||
         (cluster() != nullptr && cluster()->DatabaseAway()) ||
         unsaved_for > options_.save_interval + options_.overdue_after;
}

}  // namespace mhics
