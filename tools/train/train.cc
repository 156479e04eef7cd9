#include "mhics/tools/train/train.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "mhics/codec/archetype_yaml.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/tools/train/list_search.h"
#include "mhics/tools/train/list_to_spec.h"

namespace mhics::train {
namespace {

std::vector<Trained::Contradiction> ContradictionsOf(const ArchetypeSpec& spec,
                                                     const Dataset& data) {
  std::vector<Trained::Contradiction> all;
  for (size_t action = 0; action < data.actions.size(); ++action) {
    const OptionTable& table = data.actions[action];
    if (table.contradictions == 0) continue;
    std::vector<int> starts = table.starts;
    const auto possible = std::unique(starts.begin(), starts.end()) - starts.begin() - 1;
    all.push_back(
        {spec.actions[action].name, table.contradictions / static_cast<double>(possible)});
  }
  std::ranges::stable_sort(all, std::greater(), &Trained::Contradiction::share);
  return all;
}

}  // namespace

absl::StatusOr<Trained> Train(const Demonstrations& demonstrations, int max_rules) {
  if (demonstrations.watched() < kFewestFrames) {
    return absl::InvalidArgumentError(absl::StrCat("only ", demonstrations.watched(), " frames of ",
                                                   Quoted(demonstrations.archetype()->name()),
                                                   " have \"did\", and training needs at least ",
                                                   kFewestFrames));
  }
  ASSIGN_OR_RETURN(const Probe probe, MakeProbe(demonstrations));
  ASSIGN_OR_RETURN(const Dataset data, MakeDataset(demonstrations, probe));
  const DecisionList list = SearchList(data, max_rules);
  ASSIGN_OR_RETURN(const auto learned, Archetype::Create(ListToSpec(probe, data, list)));

  Trained trained = {.yaml = ArchetypeToYaml(learned->spec()),
                     .rules = static_cast<int>(std::ranges::count(list, false, &Entry::goes_on)),
                     .contradictions = ContradictionsOf(learned->spec(), data)};
  ASSIGN_OR_RETURN(trained.archetype,
                   ParseArchetypeYaml(trained.yaml, "the trained file", kHighestFileLimits));
  RETURN_IF_ERROR(demonstrations.Replay(trained.archetype, [&](const Watched& frame) {
    if (!frame.held_out) return;
    trained.held_out.Add(frame.brain, &frame.member, frame.observation, frame.activity,
                         frame.decision);
  }));
  return trained;
}

}  // namespace mhics::train
