// The choices that a brain remembers, with what came of them. Strengths are fitted to these, and
// new rules are found in them.

#ifndef MHICS_ENGINE_INTERNAL_STATE_CHOICE_LOG_H_
#define MHICS_ENGINE_INTERNAL_STATE_CHOICE_LOG_H_

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "mhics/engine/internal/state/classifier_system.h"
#include "mhics/engine/internal/state/layout.h"

namespace mhics::internal {

// One motivation's errors after a choice, to about a thirtieth of the largest phase; or none.
class LoggedErrors {
 public:
  LoggedErrors() = default;
  explicit LoggedErrors(const Phases& errors);
  explicit LoggedErrors(uint32_t bits) : bits_(bits) {}

  bool has_value() const { return bits_ != 0; }
  Phases value() const;
  uint32_t bits() const { return bits_; }  // As a log holds them.

 private:
  uint32_t bits_ = 0;
};

struct LoggedChoice {
  static constexpr int kUnit = 31;  // A share of 1.
  static constexpr size_t kMaxRivals = 63;
  static constexpr int kMaxThinning = 7;

  // A candidate that was chosen or might have been. Each that takes a target has a slot of its
  // own, in the order of the rivals.
  struct Rival {
    int action = 0;
    int slot = 0;
    int units = 0;  // Its Share, in kUnit.
    bool incumbent = false;
  };

  Situation situation(const Vocabulary& vocabulary) const {
    return {perceptions.data(), perceptions.data() + vocabulary.own_perceptions(), target_count};
  }

  int thinning = 0;  // See OpenChoice.
  int target_count = 0;
  std::vector<Sensed> perceptions;  // The NPC's own, then those of each slot.
  std::vector<Rival> rivals;
  // By motivation: the critic's errors that followed. None if it had long been without reward.
  std::vector<LoggedErrors> errors;
};

// The choices of one group of channels, oldest first, packed as brain.proto describes. Every call
// takes the layout that the log was made with.
class ChoiceLog {
 public:
  // Reads the choices in order. The log must not change meanwhile.
  class Reader {
   public:
    Reader(const Layout& layout, const ChoiceLog& log) : layout_(layout), bytes_(log.bytes_) {}

    // Returns false at the end, and at bytes that are no choice.
    bool Next(LoggedChoice& choice);
    size_t position() const { return position_; }  // In bytes.

   private:
    const Layout& layout_;
    std::span<const uint8_t> bytes_;
    size_t position_ = 0;
  };

  // Empty if the bytes are not whole choices of the group.
  static std::optional<ChoiceLog> FromBytes(const Layout& layout, int group,
                                            std::vector<uint8_t> bytes);

  uint32_t size() const { return size_; }
  std::span<const uint8_t> bytes() const { return bytes_; }

  void Append(const Layout& layout, const LoggedChoice& choice);
  void DropOldest(const Layout& layout, uint32_t count);

  // For a layout that differs only in having further perceptions after these, which were unknown.
  ChoiceLog Widened(const Layout& from, const Layout& to) const;

  size_t HeapBytes() const { return bytes_.capacity(); }
  // How many bytes have been dropped from its front. It is not stored.
  uint64_t dropped_bytes() const { return dropped_bytes_; }
  bool operator==(const ChoiceLog& other) const { return bytes_ == other.bytes_; }

 private:
  std::vector<uint8_t> bytes_;
  uint32_t size_ = 0;
  uint64_t dropped_bytes_ = 0;
};

}  // namespace mhics::internal

#endif  // MHICS_ENGINE_INTERNAL_STATE_CHOICE_LOG_H_
