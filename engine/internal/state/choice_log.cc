#include "mhics/engine/internal/state/choice_log.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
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
static_assert(kExponentBits + kPhases * kMantissaBits == 32);
static_assert(std::endian::native == std::endian::little);

int BitsFor(int largest) { return std::bit_width(static_cast<unsigned>(largest)); }

float PowerOfTwo(int exponent) { return std::bit_cast<float>((exponent + 127) << 23); }

// Both of these go from the lowest bit of a byte to its highest.
class BitWriter {
 public:
  explicit BitWriter(std::vector<uint8_t>& bytes) : bytes_(bytes) {}

  void Write(uint32_t value, int bits) {
    pending_ |= uint64_t{value} << count_;
    count_ += bits;
    if (count_ >= 32) Emit(4);
  }
  void FillLastByte() { Emit((count_ + 7) / 8); }

 private:
  void Emit(int bytes) {
    MakeRoom(bytes_, bytes);
    for (; bytes > 0; --bytes, count_ -= 8, pending_ >>= 8) {
      bytes_.push_back(static_cast<uint8_t>(pending_));
    }
  }

  std::vector<uint8_t>& bytes_;
  uint64_t pending_ = 0;
  int count_ = 0;
};

// Past the end it reads zeros.
class BitReader {
 public:
  BitReader(std::span<const uint8_t> bytes, size_t position) : bytes_(bytes), next_(position) {}

  int Read(int bits) {
    if (count_ < bits) Refill();
    const auto value = static_cast<int>(pending_ & ((1U << bits) - 1));
    pending_ >>= bits;
    count_ -= bits;
    return value;
  }
  size_t bytes_begun() const { return next_ - count_ / 8; }

 private:
  void Refill() {
    uint32_t more = 0;
    if (next_ + sizeof(more) <= bytes_.size()) {
      std::memcpy(&more, &bytes_[next_], sizeof(more));
    } else if (next_ < bytes_.size()) {
      std::memcpy(&more, &bytes_[next_], bytes_.size() - next_);
    }
    pending_ |= uint64_t{more} << count_;
    count_ += 32;
    next_ += sizeof(more);
  }

  std::span<const uint8_t> bytes_;
  size_t next_;
  uint64_t pending_ = 0;
  int count_ = 0;
};

}  // namespace

LoggedErrors::LoggedErrors(const Phases& errors) {
  float largest = 0;
  for (const float error : errors) largest = std::max(largest, std::abs(error));
  int exponent = 0;
  std::frexp(largest / (kMaxMantissa + 0.5F), &exponent);
  exponent = std::clamp(exponent, 1 - kExponentBias, kExponentBias - 1);
  bits_ = exponent + kExponentBias;
  for (int phase = 0; phase < kPhases; ++phase) {
    const float mantissa =
        std::clamp<float>(errors[phase] * PowerOfTwo(-exponent), -kMaxMantissa, kMaxMantissa);
    bits_ |= static_cast<uint32_t>(std::lround(mantissa) + kMaxMantissa)
             << (kExponentBits + phase * kMantissaBits);
  }
}

Phases LoggedErrors::value() const {
  const float unit = PowerOfTwo(static_cast<int>(bits_ % (1 << kExponentBits)) - kExponentBias);
  Phases errors = {};
  for (int phase = 0; phase < kPhases; ++phase) {
    const uint32_t mantissa =
        (bits_ >> (kExponentBits + phase * kMantissaBits)) % (1 << kMantissaBits);
    errors[phase] = unit * static_cast<float>(static_cast<int>(mantissa) - kMaxMantissa);
  }
  return errors;
}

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
  for (LoggedErrors& errors : choice.errors) {
    const uint32_t exponent = reader.Read(kExponentBits);
    const uint32_t mantissas = exponent != 0 ? reader.Read(kPhases * kMantissaBits) : 0;
    errors = LoggedErrors(exponent | mantissas << kExponentBits);
  }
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
  for (const LoggedErrors errors : choice.errors) {
    writer.Write(errors.bits(), errors.has_value() ? 32 : kExponentBits);
  }
  writer.FillLastByte();
  ++size_;
}

ChoiceLog ChoiceLog::Widened(const Layout& from, const Layout& to) const {
  constexpr int kBitsAtATime = 24;
  // Of an NPC's own perceptions, and of one target's.
  const auto widths = [](const Vocabulary& vocabulary) {
    std::array<int, 2> bits = {};
    for (int i = 0; i < vocabulary.perceptions(); ++i) {
      bits[i < vocabulary.own_perceptions() ? 0 : 1] += BitsFor(vocabulary.values(i));
    }
    return bits;
  };
  const std::array<int, 2> had = widths(from.vocabulary);
  const std::array<int, 2> has = widths(to.vocabulary);
  if (had == has) return *this;
  ChoiceLog log;
  log.bytes_.reserve(bytes_.size() + size_ * ((has[0] - had[0] + 7) / 8));
  for (size_t position = 0; log.size_ < size_; ++log.size_) {
    BitReader reader(bytes_, position);
    BitWriter writer(log.bytes_);
    const auto copy = [&](int bits) {
      const int value = reader.Read(bits);
      writer.Write(value, bits);
      return value;
    };
    const auto widen = [&](int whose) {
      for (int left = had[whose]; left > 0; left -= kBitsAtATime)
        copy(std::min(left, kBitsAtATime));
      for (int left = has[whose] - had[whose]; left > 0; left -= kBitsAtATime) {
        writer.Write(kUnknown, std::min(left, kBitsAtATime));
      }
    };
    int rivals = copy(kThinningBits + kRivalCountBits) >> kThinningBits;
    for (widen(0); rivals > 0; --rivals) {
      const int action = copy(BitsFor(from.action_count - 1));
      copy(kUnitsBits + 1);
      if (from.actions[action].takes_target) widen(1);
    }
    for (int m = 0; m < from.motivation_count; ++m) {
      if (copy(kExponentBits) != 0) copy(kPhases * kMantissaBits);
    }
    writer.FillLastByte();
    position = reader.bytes_begun();
  }
  return log;
}

void ChoiceLog::DropOldest(const Layout& layout, uint32_t count) {
  Reader reader(layout, *this);
  LoggedChoice choice;
  for (; count > 0 && reader.Next(choice); --count) --size_;
  bytes_.erase(bytes_.begin(), bytes_.begin() + static_cast<ptrdiff_t>(reader.position()));
  bytes_.shrink_to_fit();
  dropped_bytes_ += reader.position();
}

}  // namespace mhics::internal
