#include "mhics/tools/arena/drivers/team_driver.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "mhics/codec/util/status_macros.h"

namespace mhics::arena {
namespace {

class TeamDriver final : public Driver {
 public:
  explicit TeamDriver(std::vector<std::unique_ptr<Driver>> drivers)
      : Driver(drivers.front()->archetype()), drivers_(std::move(drivers)) {}

  const Archetype& ArchetypeOf(size_t npc) const override { return *drivers_[npc]->archetype(); }

  absl::Status Decide(std::span<const Observation> observations,
                      std::span<Decision> decisions) override {
    for (size_t npc = 0; npc < drivers_.size(); ++npc) {
      RETURN_IF_ERROR(
          drivers_[npc]->Decide(observations.subspan(npc, 1), decisions.subspan(npc, 1)));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<BrainReport> Sample() override { return drivers_.front()->Sample(); }

  absl::StatusOr<std::vector<BrainReport>> Finish() override {
    std::vector<BrainReport> all;
    for (const std::unique_ptr<Driver>& driver : drivers_) {
      ASSIGN_OR_RETURN(const std::vector<BrainReport> own, driver->Finish());
      all.insert(all.end(), own.begin(), own.end());
    }
    return all;
  }

  std::vector<ArchetypeSpec> Export() const override {
    std::vector<ArchetypeSpec> all;
    for (const std::unique_ptr<Driver>& driver : drivers_) {
      std::ranges::move(driver->Export(), std::back_inserter(all));
    }
    return all;
  }

 private:
  std::vector<std::unique_ptr<Driver>> drivers_;
};

}  // namespace

std::unique_ptr<Driver> MakeTeamDriver(std::vector<std::unique_ptr<Driver>> drivers) {
  return std::make_unique<TeamDriver>(std::move(drivers));
}

}  // namespace mhics::arena
