// The checks of an NPC's id, shared brain and archetype, which named_frame.h declares.

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "mhics/codec/text.h"
#include "mhics/codec/wire/named_frame.h"

namespace mhics {
namespace {

absl::Status CheckIdText(const char* what, std::string_view id) {
  if (id.size() > kMaxNameBytes) {
    return absl::InvalidArgumentError(
        absl::StrCat(what, " has ", id.size(), " bytes; the limit is ", kMaxNameBytes));
  }
  if (!IsValidUtf8(id))
    return absl::InvalidArgumentError(absl::StrCat(what, " is not valid UTF-8: ", Quoted(id)));
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckNpcId(std::string_view id) {
  if (id.empty()) return absl::InvalidArgumentError("the NPC has no id");
  return CheckIdText("the NPC's id", id);
}

absl::Status CheckSharedBrainId(std::string_view id, std::string_view shared_brain) {
  if (shared_brain.empty()) return absl::OkStatus();
  if (shared_brain == id)
    return absl::InvalidArgumentError("a member and its shared brain need different ids");
  return CheckIdText("the shared brain's id", shared_brain);
}

absl::Status CheckSameSharedBrain(std::string_view of_npc, std::string_view of_frame) {
  if (of_frame.empty() || of_frame == of_npc) return absl::OkStatus();
  if (of_npc.empty()) {
    return absl::InvalidArgumentError(
        absl::StrCat("this NPC has a brain of its own, so it cannot share ", Quoted(of_frame)));
  }
  return absl::InvalidArgumentError(
      absl::StrCat("this NPC shares the brain ", Quoted(of_npc), ", not ", Quoted(of_frame)));
}

absl::Status SharedBrainIsMemberError(std::string_view shared_brain) {
  return absl::InvalidArgumentError(
      absl::StrCat(Quoted(shared_brain), " is a member of a shared brain, and has none to share"));
}

absl::Status RepeatedNpcError() {
  return absl::InvalidArgumentError(
      "this NPC is already in the frame; only its first entry counts");
}

absl::StatusOr<std::shared_ptr<const Archetype>> ChooseArchetype(
    std::span<const std::shared_ptr<const Archetype>> archetypes, std::string_view name) {
  if (name.empty()) {
    if (archetypes.size() == 1) return archetypes.front();
    return absl::InvalidArgumentError(
        absl::StrCat("a new NPC must name its archetype, as there are ", archetypes.size()));
  }
  for (const std::shared_ptr<const Archetype>& archetype : archetypes) {
    if (archetype->name() == name) return archetype;
  }
  const auto composed = std::ranges::find(archetypes, Composed(name), &Archetype::name);
  if (composed != archetypes.end()) return *composed;
  std::vector<std::string> names;
  names.reserve(archetypes.size());
  for (const std::shared_ptr<const Archetype>& archetype : archetypes) {
    names.push_back(archetype->name());
  }
  std::sort(names.begin(), names.end());
  return absl::InvalidArgumentError(UnknownName("archetype", name, names));
}

absl::Status CheckSameArchetype(std::string_view of_brain, std::string_view of_frame) {
  if (of_frame.empty() || of_frame == of_brain || Composed(of_frame) == of_brain)
    return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("this NPC's brain is of archetype ",
                                                 Quoted(of_brain), ", not ", Quoted(of_frame)));
}

}  // namespace mhics
