// What the writer and the reader of a BrainDelta agree on.

#ifndef MHICS_CODEC_STORED_PIECES_H_
#define MHICS_CODEC_STORED_PIECES_H_

#include <array>
#include <cstdint>
#include <string_view>

#include "absl/hash/hash.h"
#include "mhics/engine/internal/state/classifier_system.h"

namespace mhics::internal {

// The numbers are part of the stored format.
enum class PieceKind : uint8_t {
  kState,
  kMotivation,
  kFit,
  kFitCounts,
  kRuleNumbers,
  kFolded,
  kLog,
  kErrors,
  kChoices,
};

// A piece begins with the low bytes of its tag.
inline constexpr size_t kTagBytes = 3;
constexpr uint32_t TagOf(PieceKind kind, int position = 0) {
  return static_cast<uint32_t>(kind) | static_cast<uint32_t>(position) << 8;
}

inline uint64_t HashPiece(uint32_t tag, std::string_view content) {
  return absl::HashOf(tag, absl::string_view(content.data(), content.size()));
}

struct RuleNumbers {
  uint16_t rule = 0;
  std::array<Count, 3> counts = {};
  float strength = 0;
  Estimate estimate;
};
static_assert(sizeof(RuleNumbers) == 20);

struct ChoiceHeader {
  uint16_t chosen = 0;
  uint16_t target_count = 0;
  uint16_t duration = 0;
  uint8_t refused = 0;
  uint8_t thinning = 0;
  uint8_t incumbents = 0;
  uint8_t padding = 0;
};
static_assert(sizeof(ChoiceHeader) == 10);

}  // namespace mhics::internal

#endif  // MHICS_CODEC_STORED_PIECES_H_
