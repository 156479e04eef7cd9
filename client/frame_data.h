// What a Frame and a Reply hold. One thread at a time may use any of these.

#ifndef MHICS_CLIENT_FRAME_DATA_H_
#define MHICS_CLIENT_FRAME_DATA_H_

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "mhics/client/client.h"
#include "mhics/codec/wire/named_frame.h"
#include "mhics/engine/archetype.h"
#include "mhics/engine/observation.h"

namespace mhics::internal {

// Facts as a FactList encodes them. The view lasts until that list changes.
using EncodedFacts = std::span<const char>;

// Looks up the names of `facts`, and adds them to `observation`.
absl::Status AddFacts(EncodedFacts facts, const Archetype& archetype,
                      ObservationBuilder& observation);

// Facts and their text in one run of bytes, so that adding one costs the game's thread only a copy.
class FactList {
 public:
  // What kind of fact it is.
  struct Label {
    NamedFact::Kind kind{};
    NamedFact::Value value{};
    SignalField field{};
    bool has_target = false;
  };

  // Only these have both a target and a number.
  static constexpr bool IsTimed(NamedFact::Kind kind) {
    return kind == NamedFact::Kind::kRunning || kind == NamedFact::Kind::kEnded;
  }

  EncodedFacts view() const { return {bytes_.data(), end_}; }
  void Clear() { end_ = 0; }

  // As Add, for a fact with a name and a number. False, adding nothing, if the name is of an
  // unusual size or the list must grow.
  [[gnu::always_inline]] bool TryAddNumber(Label label, std::string_view name, double number) {
    const size_t end = end_ + kHeaderBytes + name.size();
    if (!IsShort(name.size()) || end > bytes_.size()) return false;
    char* out = bytes_.data() + end_;
    end_ = end;
    Put(number, out);
    Put(static_cast<uint16_t>(name.size()), out);
    Put(uint16_t{0}, out);
    Put(label, out);
    CopyShort(name.data(), name.size(), out);
    return true;
  }

  // Inlined, so that the fields which its caller leaves alone cost nothing.
  [[gnu::always_inline]] void Add(const NamedFact& fact) {
    const uint16_t name_size = SizeOf(fact.name);
    const uint16_t text_size = SizeOf(fact.text);
    const bool timed = IsTimed(fact.kind);
    const size_t size = kHeaderBytes + (timed ? sizeof(double) : 0) + name_size + text_size;
    if (end_ + size > bytes_.size()) Grow(end_ + size);
    char* out = bytes_.data() + end_;
    end_ += size;
    Put(fact.target ? *fact.target : std::bit_cast<uint64_t>(fact.number), out);
    Put(name_size, out);
    Put(text_size, out);
    Put(Label{fact.kind, fact.value, fact.field, fact.target.has_value()}, out);
    if (timed) Put(fact.number, out);
    Copy(fact.name.data(), name_size, out);
    Copy(fact.text.data(), text_size, out + name_size);
  }

 private:
  static constexpr size_t kHeaderBytes = 16;

  template <typename T>
  static void Put(T value, char*& out) {
    std::memcpy(out, &value, sizeof(value));
    out += sizeof(value);
  }

  // Most names fit two moves that overlap, which cost far less than a call of memcpy.
  static constexpr bool IsShort(size_t size) { return size >= 2 && size <= 32; }

  template <size_t kHalf>
  [[gnu::always_inline]] static void CopyEnds(const char* from, size_t size, char* to) {
    std::memcpy(to, from, kHalf);
    std::memcpy(to + size - kHalf, from + size - kHalf, kHalf);
  }

  [[gnu::always_inline]] static void CopyShort(const char* from, size_t size, char* to) {
    if (size < 8) {
      size < 4 ? CopyEnds<2>(from, size, to) : CopyEnds<4>(from, size, to);
    } else {
      size < 16 ? CopyEnds<8>(from, size, to) : CopyEnds<16>(from, size, to);
    }
  }

  [[gnu::always_inline]] static void Copy(const char* from, size_t size, char* to) {
    if (IsShort(size)) {
      CopyShort(from, size, to);
    } else if (size > 0) {
      std::memcpy(to, from, size);
    }
  }

  void Grow(size_t size);

  // Longer text is still too long to be a name once it is cut.
  static uint16_t SizeOf(std::string_view text) {
    return static_cast<uint16_t>(
        std::min<size_t>(text.size(), std::numeric_limits<uint16_t>::max()));
  }

  std::vector<char> bytes_;
  size_t end_ = 0;
};

template <typename T>
T Take(const char*& in) {
  T value{};
  std::memcpy(&value, in, sizeof(value));
  in += sizeof(value);
  return value;
}

// Decodes the first of `facts`, and removes it from the view.
[[gnu::always_inline]] inline NamedFact TakeFact(EncodedFacts& facts) {
  const char* in = facts.data();
  const auto payload = Take<uint64_t>(in);
  const auto name_size = Take<uint16_t>(in);
  const auto text_size = Take<uint16_t>(in);
  const auto label = Take<FactList::Label>(in);
  NamedFact fact = {.kind = label.kind, .value = label.value, .field = label.field};
  if (label.has_target) {
    fact.target = payload;
  } else {
    fact.number = std::bit_cast<double>(payload);
  }
  if (FactList::IsTimed(fact.kind)) fact.number = Take<double>(in);
  fact.name = {in, name_size};
  fact.text = {in + name_size, text_size};
  facts = facts.subspan(in + name_size + text_size - facts.data());
  return fact;
}

class FrameData {
 public:
  struct Npc {
    size_t text = 0;  // Where its id begins in text_. Its archetype and shared brain follow.
    size_t id_size = 0;
    size_t archetype_size = 0;
    size_t shared_brain_size = 0;
    size_t facts_begin = 0;
    bool take_over = false;
    bool died = false;
  };

  // A frame that is not begun is refused.
  void Clear();
  void Begin(double time);
  void AddNpc(std::string_view id, std::string_view archetype);

  // Of the NPC added last.
  [[gnu::always_inline]] void AddFact(const NamedFact& fact) {
    if (HasNpc()) facts_.Add(fact);
  }
  [[gnu::always_inline]] bool TryAddNumber(FactList::Label label, std::string_view name,
                                           double number) {
    return !npcs_.empty() && facts_.TryAddNumber(label, name, number);
  }
  void TakeOver();
  void ShareBrain(std::string_view shared_brain);
  void Died();

  // Why the frame as a whole must be refused.
  absl::Status Check() const;
  double time() const { return time_; }
  size_t size() const { return npcs_.size(); }
  const Npc& npc(size_t npc) const { return npcs_[npc]; }
  std::string_view id(size_t npc) const;
  std::string_view archetype(size_t npc) const;
  std::string_view shared_brain(size_t npc) const;
  EncodedFacts facts(size_t npc) const;

 private:
  bool HasNpc() {
    if (npcs_.empty()) described_nobody_ = true;
    return !npcs_.empty();
  }

  bool begun_ = false;
  bool described_nobody_ = false;
  double time_ = 0;
  std::vector<Npc> npcs_;
  std::string text_;
  FactList facts_;
};

// An archetype version with its resources' names laid out for replies to point at. Immutable.
struct NamedVersion {
  explicit NamedVersion(std::shared_ptr<const Archetype> version);

  std::shared_ptr<const Archetype> archetype;
  std::vector<std::vector<std::string_view>> resources;  // By action.
  size_t blackboard_bytes;                               // At most, of one NPC.
};

// Its views point only into heap blocks that it owns or shares, so they survive a move. A NUL
// follows each id and name, for the C API.
struct ReplyData {
  // One NPC for each of the frame's, with no answer yet.
  void Begin(const FrameData& frame);
  void SetDecision(size_t npc, const Decision& decision,
                   const std::shared_ptr<const NamedVersion>& version);
  // Makes the NPCs' lists readable, once `actions` has stopped growing.
  void Finish();

  // Where one NPC's lists are in `actions`.
  struct Range {
    size_t npc = 0;
    size_t begin = 0;
    size_t stopped = 0;
    size_t running = 0;
  };

  absl::Status status;
  absl::Status local_cause;
  double time = 0;
  std::vector<Reply::Npc> npcs;
  std::vector<char> ids;
  std::vector<Reply::Action> actions;
  std::vector<Range> ranges;  // One for each NPC that has a decision.
  std::vector<std::shared_ptr<const NamedVersion>> versions;
};

}  // namespace mhics::internal

#endif  // MHICS_CLIENT_FRAME_DATA_H_
