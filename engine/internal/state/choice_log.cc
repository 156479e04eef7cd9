#include "mhics/engine/internal/state/choice_log.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "mhics/engine/internal/base/containers.h"

namespace mhics::internal {
namespace {

constexpr int kThinningBits = 3;
constexpr int kRivalCountBits = 6;
constexpr int kUnitsBits = 6;
// A motivation's errors share one exponent. An exponent of 0 stands for no errors.
constexpr int kExponentBits = 7;
constexpr int kExponentBias = 64;
constexpr int kMantissaBits = 5;
constexpr int kMaxMantissa = 15;

int BitsFor(int largest) { return std::bit_width(static_cast<unsigned>(largest)); }

float PowerOfTwo(int exponent) { return std::bit_cast<float>((exponent + 127) << 23); }

// Both of these go from the lowest bit of a byte to its highest.
class BitWriter {
 public:
  explicit BitWriter(std::vector<uint8_t>& bytes) : bytes_(bytes) {}

  void Write(int value, int bits) {
    pending_ |= static_cast<uint32_t>(value) << count_;
    for (count_ += bits; count_ >= 8; count_ -= 8, pending_ >>= 8) {
      MakeRoom(bytes_, 1);
      bytes_.push_back(static_cast<uint8_t>(pending_));
    }
  }
  void FillLastByte() { Write(0, (8 - count_) % 8); }

 private:
  std::vector<uint8_t>& bytes_;
  uint32_t pending_ = 0;
  int count_ = 0;
};

// Past the end it reads zeros.
class BitReader {
 public:
  BitReader(std::span<const uint8_t> bytes, size_t position) : bytes_(bytes), next_(position) {}

  int Read(int bits) {
    if (count_ < bits) {
      for (; count_ <= 56; count_ += 8, ++next_) {
        pending_ |= uint64_t{next_ < bytes_.size() ? bytes_[next_] : uint8_t{0}} << count_;
      }
    }
    const auto value = static_cast<int>(pending_ & ((1U << bits) - 1));
    pending_ >>= bits;
    count_ -= bits;
    return value;
  }
  size_t bytes_begun() const { return next_ - count_ / 8; }

 private:
  std::span<const uint8_t> bytes_;
  size_t next_;
  uint64_t pending_ = 0;
  int count_ = 0;
};

void WriteErrors(const std::optional<Phases>& errors, BitWriter& writer) {
  if (!errors) return writer.Write(0, kExponentBits);
  float largest = 0;
  for (const float error : *errors) largest = std::max(largest, std::abs(error));
  int exponent = 0;
  std::frexp(largest / (kMaxMantissa + 0.5F), &exponent);
  exponent = std::clamp(exponent, 1 - kExponentBias, kExponentBias - 1);
  writer.Write(exponent + kExponentBias, kExponentBits);
  for (const float error : *errors) {
    const float mantissa =
        std::clamp<float>(error * PowerOfTwo(-exponent), -kMaxMantissa, kMaxMantissa);
    writer.Write(static_cast<int>(std::lround(mantissa)) + kMaxMantissa, kMantissaBits);
  }
}

void ReadErrors(BitReader& reader, std::optional<Phases>& errors) {
  const int exponent = reader.Read(kExponentBits);
  if (exponent == 0) return errors.reset();
  const float unit = PowerOfTwo(exponent - kExponentBias);
  for (float& error : errors.emplace()) {
    error = unit * static_cast<float>(reader.Read(kMantissaBits) - kMaxMantissa);
  }
}

}  // namespace

bool ChoiceLog::Reader::Next(LoggedChoice& choice) {
  const Vocabulary& vocabulary = layout_.vocabulary;
  BitReader reader(bytes_, position_);
  bool sound = true;
  size_t sensed = 0;
  const auto read_perceptions = [&](int first, int end) {
    Sensed* values = AtLeast(sensed + end - first, choice.perceptions) + sensed;
    for (int perception = first; perception < end; ++perception, ++sensed) {
      const int value = reader.Read(BitsFor(vocabulary.values(perception)));
      sound &= value <= vocabulary.values(perception);
      *values++ = static_cast<Sensed>(value);
    }
  };
  choice.thinning = reader.Read(kThinningBits);
  choice.rivals.resize(reader.Read(kRivalCountBits));
  read_perceptions(0, vocabulary.own_perceptions());
  choice.target_count = 0;
  for (LoggedChoice::Rival& rival : choice.rivals) {
    rival = {.action = reader.Read(BitsFor(layout_.action_count - 1))};
    rival.units = reader.Read(kUnitsBits) - LoggedChoice::kUnit;
    rival.incumbent = reader.Read(1) != 0;
    if (rival.action >= layout_.action_count) return false;
    if (!layout_.actions[rival.action].takes_target) continue;
    rival.slot = ++choice.target_count;
    read_perceptions(vocabulary.own_perceptions(), vocabulary.perceptions());
  }
  choice.errors.resize(layout_.motivation_count);
  for (std::optional<Phases>& errors : choice.errors) ReadErrors(reader, errors);
  if (!sound || reader.bytes_begun() > bytes_.size()) return false;
  position_ = reader.bytes_begun();
  return true;
}

std::optional<ChoiceLog> ChoiceLog::FromBytes(const Layout& layout, int group,
                                              std::vector<uint8_t> bytes) {
  ChoiceLog log;
  log.bytes_ = std::move(bytes);
  Reader reader(layout, log);
  for (LoggedChoice choice; reader.Next(choice); ++log.size_) {
    for (const LoggedChoice::Rival& rival : choice.rivals) {
      if (layout.actions[rival.action].group != group) return std::nullopt;
    }
  }
  if (reader.position() != log.bytes_.size()) return std::nullopt;
  return log;
}

void ChoiceLog::Append(const Layout& layout, const LoggedChoice& choice) {
  const Vocabulary& vocabulary = layout.vocabulary;
  BitWriter writer(bytes_);
  const Sensed* sensed = choice.perceptions.data();
  const auto write_perceptions = [&](int first, int end) {
    for (int perception = first; perception < end; ++perception) {
      writer.Write(*sensed++, BitsFor(vocabulary.values(perception)));
    }
  };
  writer.Write(choice.thinning, kThinningBits);
  writer.Write(static_cast<int>(choice.rivals.size()), kRivalCountBits);
  write_perceptions(0, vocabulary.own_perceptions());
  for (const LoggedChoice::Rival& rival : choice.rivals) {
    writer.Write(rival.action, BitsFor(layout.action_count - 1));
    writer.Write(rival.units + LoggedChoice::kUnit, kUnitsBits);
    writer.Write(rival.incumbent ? 1 : 0, 1);
    if (rival.slot > 0) write_perceptions(vocabulary.own_perceptions(), vocabulary.perceptions());
  }
  for (const std::optional<Phases>& errors : choice.errors) WriteErrors(errors, writer);
  writer.FillLastByte();
  ++size_;
}

void ChoiceLog::DropOldest(const Layout& layout, uint32_t count) {
  Reader reader(layout, *this);
  LoggedChoice choice;
  for (; count > 0 && reader.Next(choice); --count) --size_;
  bytes_.erase(bytes_.begin(), bytes_.begin() + static_cast<ptrdiff_t>(reader.position()));
  bytes_.shrink_to_fit();
}

}  // namespace mhics::internal
