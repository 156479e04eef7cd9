#include "mhics/codec/brain_codec.h"

#include <climits>
#include <utility>

#include "absl/strings/str_cat.h"
#include "mhics/codec/stored/brain_state_codec.h"
#include "mhics/engine/internal/frame/lanes.h"

namespace mhics {
namespace internal {

std::optional<BrainState> WithLanesGathered(const BrainState& state) {
  std::optional<BrainState> gathered;
  if (!state.crowd.lanes.empty()) {
    Scratch scratch;
    GatherLanes(gathered.emplace(state), scratch);
  }
  return gathered;
}

void EncodeSettings(const BrainState& state, v1::BrainState& proto) {
  if (state.mode_override) proto.set_mode(static_cast<uint32_t>(*state.mode_override));
  if (state.exploration_override) proto.set_exploration(*state.exploration_override);
  if (const Difficulty& difficulty = state.difficulty; difficulty.outcomes > 0) {
    v1::DifficultyState& stored = *proto.mutable_difficulty();
    stored.set_skill(difficulty.skill);
    stored.set_drift(difficulty.drift);
    stored.set_outcomes(difficulty.outcomes);
    EncodeMean(difficulty.wins, *stored.mutable_wins());
  }
}

}  // namespace internal

std::string EncodeBrain(const Brain& brain) {
  const std::optional<internal::BrainState> gathered = internal::WithLanesGathered(brain.state());
  const internal::BrainState& state = gathered ? *gathered : brain.state();
  const internal::Layout& layout = state.archetype->layout();
  v1::BrainState proto;
  if (state.inherited != layout.initial) {
    internal::EncodeKnowledge(layout, state.knowledge(), *proto.mutable_knowledge());
  }
  internal::EncodeNpc(state.npc, *proto.mutable_npc());
  if (state.npc.credit.started) {
    internal::EncodeCreditQueues(state.npc.credit, *proto.mutable_npc()->mutable_credit());
  }
  internal::EncodeSettings(state, proto);
  return proto.SerializeAsString();
}

absl::StatusOr<Brain> DecodeBrain(std::string_view bytes,
                                  std::shared_ptr<const Archetype> archetype) {
  auto state = std::make_unique<internal::BrainState>(std::move(archetype), /*seed=*/0);
  const auto damaged = [&](const char* part) {
    return absl::DataLossError(absl::StrCat("the brain is damaged: ", part, " archetype '",
                                            state->archetype->name(), "'"));
  };
  v1::BrainState proto;
  if (bytes.size() > INT_MAX ||
      !proto.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
    return damaged("its bytes are no brain of");
  }
  if (proto.has_knowledge()) {
    std::optional<internal::Knowledge> knowledge =
        internal::DecodeKnowledge(*state->archetype, proto.knowledge());
    if (!knowledge) return damaged("its rules do not fit");
    state->learned = std::move(*knowledge);
    state->inherited = nullptr;
  }
  std::optional<internal::NpcState> npc = internal::DecodeNpc(*state->archetype, proto.npc());
  if (!npc) return damaged("its perceptions, actions or open credit do not fit");
  state->npc = std::move(*npc);

  if (proto.mode() > static_cast<uint32_t>(Mode::kFrozen) ||
      !(proto.exploration() >= 0 && proto.exploration() <= kMaxSetting)) {
    return damaged("its settings do not fit");
  }
  if (proto.has_mode()) state->mode_override = static_cast<Mode>(proto.mode());
  if (proto.has_exploration()) state->exploration_override = proto.exploration();
  if (const v1::DifficultyState& stored = proto.difficulty(); stored.outcomes() > 0) {
    state->difficulty = {stored.skill(), stored.drift(), stored.outcomes(),
                         internal::DecodeMean(stored.wins())};
    if (!(stored.skill() >= 0 && stored.skill() <= 1 && std::abs(stored.drift()) <= 1 &&
          internal::IsBounded(stored.wins().mean()))) {
      return damaged("its difficulty does not fit");
    }
  }
  return Brain(std::move(state));
}

}  // namespace mhics
