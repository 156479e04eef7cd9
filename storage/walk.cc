#include "mhics/storage/walk.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <numeric>
#include <optional>
#include <utility>

#include "mhics/codec/util/status_macros.h"

namespace mhics {
namespace {

constexpr size_t kWalkRows = 64;
constexpr size_t kMaxKeyBytes = 512;

// The last key from which a scan runs into the same damage as one from `start` does. Unset if no
// end to the damage is found.
std::optional<std::string> LastHidden(Store& store, Table table, const std::string& start) {
  std::string hidden = start;
  const auto fails = [&](const std::string& from) {
    return from <= start || !store.Scan(table, "", from, 1).ok();
  };
  std::array<int, 256> bytes{};
  std::iota(bytes.begin(), bytes.end(), 0);
  // Widens the step, a byte at a time, until it lands past the damage.
  int first = 0;
  while (true) {
    const auto past = std::find_if_not(bytes.begin() + first, bytes.end(), [&](int byte) {
      return fails(hidden + static_cast<char>(byte));
    });
    if (past == bytes.begin()) return hidden;
    if (past != bytes.end() || hidden.empty()) {
      hidden += static_cast<char>(past - bytes.begin() - 1);
      break;
    }
    first = static_cast<unsigned char>(hidden.back()) + 1;
    hidden.pop_back();
  }
  // Narrows it again, so that no intact row is stepped over.
  while (fails(hidden + '\0')) {
    if (hidden.size() >= kMaxKeyBytes) return std::nullopt;
    const auto past = std::partition_point(bytes.begin() + 1, bytes.end(), [&](int byte) {
      return fails(hidden + static_cast<char>(byte));
    });
    hidden += static_cast<char>(past - bytes.begin() - 1);
  }
  return hidden;
}

}  // namespace

absl::Status WalkTable(Store& store, Table table, const std::function<absl::Status(Row)>& take,
                       const std::function<void(const Gap&)>& skipped) {
  std::string from;
  while (true) {
    auto rows = store.Scan(table, "", from, kWalkRows);
    if (absl::IsDataLoss(rows.status())) rows = store.Scan(table, "", from, 1);
    if (absl::IsDataLoss(rows.status())) {
      const std::optional<std::string> last = LastHidden(store, table, from);
      skipped({from, last.value_or("\xff"), rows.status()});
      if (!last) return absl::OkStatus();
      from = *last + '\0';
      continue;
    }
    if (!rows.ok() || rows->empty()) return rows.status();
    from = rows->back().key + '\0';
    for (Row& row : *rows) {
      RETURN_IF_ERROR(take(std::move(row)));
    }
  }
}

}  // namespace mhics
