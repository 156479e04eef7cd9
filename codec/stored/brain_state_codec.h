// The parts of brain_codec.h. For the codec's own use.

#ifndef MHICS_CODEC_STORED_BRAIN_STATE_CODEC_H_
#define MHICS_CODEC_STORED_BRAIN_STATE_CODEC_H_

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "mhics/engine/archetype.h"
#include "mhics/engine/internal/state/knowledge.h"
#include "mhics/engine/internal/state/npc_state.h"
#include "mhics/v1/brain.pb.h"

namespace mhics::internal {

void EncodeKnowledge(const Layout& layout, const Knowledge& knowledge, v1::KnowledgeState& proto);
// Without the queues of its open credit, which the next adds.
void EncodeNpc(const NpcState& npc, v1::NpcState& proto);
void EncodeCreditQueues(const OpenCredit& credit, v1::CreditState& proto);

// Parts of those.
void EncodeRules(const Layout& layout, const ClassifierSystem& rules, v1::MotivationState& proto);
void EncodeCritic(const Critic& critic, v1::CriticState& proto);
void EncodeFitCounts(const Fit& fit, v1::FitState& proto);
void EncodeFitResults(const Fit& fit, v1::FitState& proto);
void EncodeFloor(const Floor& floor, v1::FloorState& proto);
void EncodeSalts(const Layout& layout, const Knowledge& knowledge, v1::KnowledgeState& proto);
// All but its knowledge and its NPC.
void EncodeSettings(const BrainState& state, v1::BrainState& proto);

// Lanes are not stored, so if the brain has any, this is a copy that has learned what they hold.
std::optional<BrainState> WithLanesGathered(const BrainState& state);

// Empty if the message is one that no brain of the archetype could have been encoded as, and on
// which the engine would not be safe.
std::optional<Knowledge> DecodeKnowledge(const Archetype& archetype,
                                         const v1::KnowledgeState& proto);
std::optional<NpcState> DecodeNpc(const Archetype& archetype, const v1::NpcState& proto);

// What actor_critic keeps beside the rules, which must be in place.
void EncodeLearning(const Layout& layout, const Knowledge& knowledge, v1::KnowledgeState& proto);
bool DecodeLearning(const Layout& layout, const v1::KnowledgeState& proto, Knowledge& knowledge);

void EncodeTrials(const Layout& layout, const Trials& trials, v1::TrialsState& proto);
bool DecodeTrials(const Layout& layout, const v1::TrialsState& proto, Trials& trials);
void EncodeVariation(const Layout& layout, const Variation& variation, v1::VariationState& proto);
bool DecodeVariation(const Layout& layout, const v1::VariationState& proto, Variation& variation);
// Without what only a member's has.
void EncodeStint(const Stint& stint, v1::StintState& proto);
bool DecodeStint(const v1::StintState& proto, int motivations, Stint& stint);
bool DecodeConditions(const Vocabulary& vocabulary, std::span<const uint32_t> literals,
                      bool takes_target, Conditions& conditions);

inline void EncodeMean(const RunningMean& mean, v1::MeanState& proto) {
  proto.set_mean(mean.mean);
  proto.set_samples(mean.samples);
}

inline RunningMean DecodeMean(const v1::MeanState& proto) {
  return {proto.mean(), proto.samples()};
}

// Appends `size` numbers, which the caller must set.
template <typename Number>
Number* Extend(size_t size, google::protobuf::RepeatedField<Number>& column) {
  if (size == 0) return nullptr;
  column.Reserve(column.size() + static_cast<int>(size));
  return column.AddNAlreadyReserved(static_cast<int>(size));
}

template <typename Item, typename Number, typename Field>
void FillColumn(std::span<const Item> items, google::protobuf::RepeatedField<Number>& column,
                Field field) {
  Number* number = Extend(items.size(), column);
  for (const Item& item : items) *number++ = std::invoke(field, item);
}

static_assert(std::endian::native == std::endian::little, "columns are copied as they lie");

template <typename Item>
void ToBytes(std::span<const Item> items, std::string& bytes) {
  bytes.assign(reinterpret_cast<const char*>(items.data()), items.size_bytes());
}

// Leaves out any part of an item at the end.
template <typename Item>
std::vector<Item> FromBytes(const std::string& bytes) {
  std::vector<Item> items(bytes.size() / sizeof(Item));
  if (!items.empty())
    std::memcpy(static_cast<void*>(items.data()), bytes.data(), items.size() * sizeof(Item));
  return items;
}

// Far above anything that the engine computes, and far enough below overflow to go on from.
inline constexpr double kLargestStored = 1e30;

template <typename... Number>
bool IsBounded(Number... numbers) {
  return (... && (std::abs(numbers) <= kLargestStored));
}

template <typename Column>
bool AllBounded(const Column& column) {
  return std::all_of(column.begin(), column.end(), [](auto number) { return IsBounded(number); });
}

}  // namespace mhics::internal

#endif  // MHICS_CODEC_STORED_BRAIN_STATE_CODEC_H_
