#include "mhics/server/host/archetypes/import_path.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "mhics/codec/brain_codec.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"

namespace mhics {

absl::StatusOr<ImportPath> ImportPath::Plan(
    const Catalog& catalog, std::span<const std::shared_ptr<const Archetype>> history) {
  if (history.empty()) return absl::InvalidArgumentError("the archetype's history is empty");
  const ArchetypeVersion* latest = catalog.Latest(history[0]->name());
  if (latest == nullptr) {
    return absl::NotFoundError(
        absl::StrCat("this server has no archetype ", Quoted(history[0]->name())));
  }
  ImportPath path;
  path.from_ = history[0];
  for (size_t i = 0; i < history.size(); ++i) {
    for (const ArchetypeVersion* at = latest; at != nullptr; at = at->previous) {
      if (at->archetype->spec() != history[i]->spec()) continue;
      path.to_ = at->id;
      return path;
    }
    path.steps_.emplace_back(history[i],
                             i + 1 < history.size() ? history[i + 1] : latest->archetype);
  }
  path.to_ = latest->id;
  return path;
}

std::vector<std::string> ImportPath::losses() const {
  std::vector<std::string> losses;
  for (const Migration& step : steps_) {
    losses.insert(losses.end(), step.losses().begin(), step.losses().end());
  }
  return losses;
}

absl::StatusOr<EncodedBrain> ImportPath::Convert(std::string id, std::string_view state) const {
  ASSIGN_OR_RETURN(Brain brain, DecodeBrain(state, from_));
  for (const Migration& step : steps_) brain = step.Apply(brain);
  return EncodedBrain{std::move(id), to_, EncodeBrain(brain)};
}

}  // namespace mhics
