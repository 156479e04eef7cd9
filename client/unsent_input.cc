#include "mhics/client/unsent_input.h"

#include <set>
#include <tuple>
#include <utility>

#include "absl/strings/str_cat.h"
#include "mhics/engine/brain.h"

namespace mhics::internal {
namespace {

using Kind = NamedFact::Kind;
using Subject = std::tuple<Kind, SignalField, std::string_view, std::optional<uint64_t>>;

constexpr size_t kMaxFacts =
    kMaxPerceptions + kSignalFields * kMaxMotivations + 2 * size_t{kMaxActions} + 1;

Subject SubjectOf(const NamedFact& fact) { return {fact.kind, fact.field, fact.name, fact.target}; }

bool Lasts(Kind kind) {
  return kind == Kind::kPerception || kind == Kind::kSignal || kind == Kind::kFinished ||
         kind == Kind::kRefused || kind == Kind::kReset;
}

}  // namespace

FactList UnsentInput::Before(const FrameData& frame, size_t npc) const {
  std::set<Subject> newer;
  for (size_t offset = frame.npc(npc).facts_begin; offset < frame.facts_end(npc);) {
    const NamedFact fact = frame.facts().Next(offset);
    // An entry that resumes says all that still holds.
    if (fact.kind == Kind::kResume) return {};
    if (Lasts(fact.kind)) newer.insert(SubjectOf(fact));
  }
  FactList older;
  for (size_t offset = 0; offset < facts_.end();) {
    const NamedFact fact = facts_.Next(offset);
    if (!newer.contains(SubjectOf(fact))) older.Add(fact);
  }
  return older;
}

absl::Status UnsentInput::Keep(const FrameData& frame, size_t npc) {
  FactList merged = Before(frame, npc);
  for (size_t offset = frame.npc(npc).facts_begin; offset < frame.facts_end(npc);) {
    const NamedFact fact = frame.facts().Next(offset);
    if (Lasts(fact.kind)) merged.Add(fact);
  }
  // The next frame will be of the NPC's next life.
  if (frame.npc(npc).died) merged.Add({.kind = Kind::kReset});
  size_t count = 0;
  for (size_t offset = 0; offset < merged.end(); merged.Next(offset)) ++count;
  if (count > kMaxFacts) {
    return absl::InvalidArgumentError(
        absl::StrCat("more than ", kMaxFacts, " facts are waiting for this NPC's brain to load"));
  }
  facts_ = std::move(merged);
  return absl::OkStatus();
}

void UnsentInput::DropFaulty(const std::shared_ptr<const Archetype>& archetype) {
  if (empty()) return;
  Brain judge(archetype, /*seed=*/0, /*id=*/"");
  Workspace workspace;
  ObservationBuilder observation;
  Decision decision;
  FactList sound;
  for (size_t offset = 0; offset < facts_.end();) {
    const NamedFact fact = facts_.Next(offset);
    if (AddFact(fact, *archetype, observation.Begin(0)).ok() &&
        judge.Decide(observation.View(), workspace, decision).ok()) {
      sound.Add(fact);
    }
  }
  facts_ = std::move(sound);
}

}  // namespace mhics::internal
