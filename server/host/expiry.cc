#include "mhics/server/host/expiry.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/server/host/editor.h"

namespace mhics {

absl::StatusOr<uint64_t> UseRecordedSince(Store& store) {
  constexpr const char* kKey = "use_recorded_since";
  ASSIGN_OR_RETURN(const std::optional<std::string> stored, store.Get(Table::kMeta, kKey));
  uint64_t since = 0;
  if (absl::SimpleAtoi(stored.value_or(""), &since)) return since;
  since = UnixSeconds();
  RETURN_IF_ERROR(store.Commit(std::array{Change{Table::kMeta, kKey, absl::StrCat(since)}}));
  return since;
}

uint64_t UnusedSince(double idle_seconds) {
  // Both times are rounded up.
  return static_cast<uint64_t>(
      std::max(0.0, static_cast<double>(UnixSeconds()) - std::ceil(idle_seconds) - 1));
}

std::vector<const ArchetypeVersion*> Expiry::TakeDue() {
  using Seconds = std::chrono::duration<double>;
  // After a long stop, games get this long to attach their NPCs again.
  constexpr double kLongestGrace = 3600;
  const Clock::time_point now = Clock::now();
  std::vector<const ArchetypeVersion*> due;
  for (const ArchetypeVersion* version : host_.catalog().Latest()) {
    const ArchetypeSpec& spec = version->archetype->spec();
    Clock::time_point& swept_at = swept_at_.try_emplace(spec.name, started_).first->second;
    if (!spec.expire_after ||
        now - started_ < Seconds(std::min(*spec.expire_after, kLongestGrace)) ||
        now - swept_at < Seconds(UseLag(spec))) {
      continue;
    }
    swept_at = now;
    due.push_back(version);
  }
  return due;
}

absl::Status Expiry::Sweep(const ArchetypeVersion& version, const Proceed& proceed) {
  const ArchetypeSpec& spec = version.archetype->spec();
  const double after = spec.expire_after.value_or(kMaxExpiry);
  ASSIGN_OR_RETURN(
      const EditOutcome outcome,
      Editor(host_, proceed)
          .Delete({.archetype = spec.name, .unused_since = UnusedSince(after + UseLag(spec))}));
  if (outcome.brains == 0) return absl::OkStatus();
  host_.stats().expired += outcome.brains;
  host_.options().announce(
      "Expiry", "",
      absl::StrCat("deleted ", outcome.brains, " of archetype ", Quoted(spec.name), ", unused for ",
                   FormatNumber(after), " s"));
  return absl::OkStatus();
}

}  // namespace mhics
