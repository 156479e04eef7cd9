#include "mhics/engine/population/agreement.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "mhics/engine/internal/state/layout.h"
#include "mhics/engine/last_input.h"

namespace mhics {
namespace {

constexpr size_t kMostKinds = 1024;
// In fewer frames, much is the same by chance.
constexpr uint64_t kFramesForPattern = 5;

}  // namespace

void Agreement::Common::Add(const Brain& brain, const Member* member) {
  values.resize(brain.archetype()->spec().perceptions.size());
  for (int i = 0; i < std::ssize(values); ++i) {
    const std::optional<int> value = LastValueOf(brain, member, i);
    values[i] = frames == 0 || value == values[i] ? value : std::nullopt;
  }
  ++frames;
}

void Agreement::Add(const Brain& brain, const Member* member, const Observation& observation,
                    const Activity& activity, const Decision& decision) {
  if (activity.watched == Activity::Watched::kNo) return;
  const bool agreed = activity.watched != Activity::Watched::kDisagreed;
  ++counts_.frames;
  counts_.agreed += agreed ? 1 : 0;
  counts_.ties += activity.watched == Activity::Watched::kTied ? 1 : 0;
  counts_.changes += activity.did_changed ? 1 : 0;
  counts_.agreed_changes += activity.did_changed && agreed ? 1 : 0;
  all_.Add(brain, member);
  if (agreed) return;

  const auto count = [&](const Kind& kind) {
    if (kinds_.size() < kMostKinds || kinds_.contains(kind)) kinds_[kind].Add(brain, member);
  };
  const internal::Layout& layout = brain.archetype()->layout();
  std::vector<ActionRef> left;  // What the brain alone would do.
  left.reserve(decision.actions.size());
  for (const ChosenAction& chosen : decision.actions) left.push_back(chosen.ref);
  std::vector<ActionRef> missed;
  for (const ActionRef& did : observation.did) {
    if (std::erase(left, did) == 0) missed.push_back(did);
  }
  for (const ActionRef& did : missed) {
    const auto instead = std::ranges::find_if(
        left, [&](const ActionRef& ref) { return layout.Conflict(ref.action, did.action); });
    const bool unseen = did.target && std::ranges::count(observation.targets, *did.target) == 0;
    count({did.action, instead != left.end() && !unseen ? instead->action : kNothing, unseen});
    if (instead != left.end()) left.erase(instead);
  }
  for (const ActionRef& ref : left) count({kNothing, ref.action, false});
}

std::vector<Agreement::Disagreement> Agreement::Disagreements(const Archetype& archetype) const {
  const auto name = [&](int action) { return archetype.spec().actions[action].name; };
  std::vector<Disagreement> all;
  for (const auto& [kind, common] : kinds_) {
    const auto [did, would, unseen] = kind;
    Disagreement& one = all.emplace_back(Disagreement{.frames = common.frames});
    if (did == kNothing) {
      one.text = absl::StrCat("the brain would ", name(would), " where the AI did not");
    } else if (unseen) {
      one.text = absl::StrCat("the AI did ", name(did), " on a target that is not in the frame");
    } else if (did == would) {
      one.text = absl::StrCat("the AI did ", name(did), " on another target than the brain would");
    } else {
      one.text = absl::StrCat("the AI did ", name(did), " where the brain would ",
                              would == kNothing ? "not" : name(would));
    }
    for (int i = 0; common.frames >= kFramesForPattern && i < std::ssize(common.values); ++i) {
      const std::optional<int> value = common.values[i];
      if (value && !all_.values[i] && archetype.spec().perceptions[i].values.size() > 1) {
        one.when.push_back(archetype.Describe(Conditions{{false, i, {*value}}}));
      }
    }
  }
  std::ranges::stable_sort(all, std::greater(), &Disagreement::frames);
  return all;
}

}  // namespace mhics
