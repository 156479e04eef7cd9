#include <google/protobuf/io/coded_stream.h>

#include <algorithm>
#include <cstring>

#include "mhics/codec/brain_delta.h"
#include "mhics/codec/stored/brain_state_codec.h"
#include "mhics/codec/stored/pieces.h"

namespace mhics::internal {
namespace {

using google::protobuf::io::CodedInputStream;

uint32_t TagOfPiece(std::string_view piece) {
  uint32_t tag = 0;
  std::memcpy(&tag, piece.data(), kTagBytes);
  return tag;
}

bool Merge(CodedInputStream& input, google::protobuf::MessageLite& message) {
  return message.MergeFromCodedStream(&input) && input.ConsumedEntireMessage();
}

template <typename Item>
bool ReadItem(CodedInputStream& input, Item& item) {
  return input.ReadRaw(&item, sizeof(item));
}

// Returns how many it added to the queue, or -1.
template <typename Item>
int ReadSized(CodedInputStream& input, Fifo<Item>& queue) {
  int size = 0;
  std::string bytes;
  if (!input.ReadVarintSizeAsInt(&size) || !input.ReadString(&bytes, size)) return -1;
  const std::vector<Item> items = FromBytes<Item>(bytes);
  queue.Push(items);
  return static_cast<int>(items.size());
}

// Only puts each piece in its place. DecodeBrain checks what they say.
class Assembler {
 public:
  bool Add(PieceKind kind, int position, std::string_view content) {
    CodedInputStream input(reinterpret_cast<const uint8_t*>(content.data()),
                           static_cast<int>(content.size()));
    if (kind == PieceKind::kState) return Merge(input, state_);
    if (kind == PieceKind::kChoices) return AddChoices(input);
    if (kind == PieceKind::kErrors) {
      errors_ += content;
      return true;
    }
    v1::KnowledgeState& knowledge = *state_.mutable_knowledge();
    if (kind == PieceKind::kLog) {
      if (position < knowledge.logs_size()) *knowledge.mutable_logs(position) += content;
      return position < knowledge.logs_size();
    }
    if (position == knowledge.motivations_size()) knowledge.add_motivations();
    if (position >= knowledge.motivations_size()) return false;
    v1::MotivationState& motivation = *knowledge.mutable_motivations(position);
    switch (kind) {
      case PieceKind::kMotivation:
        return Merge(input, motivation);
      case PieceKind::kFit:
        return Merge(input, *motivation.add_fits());
      case PieceKind::kFitCounts:
        return !motivation.fits().empty() && Merge(input, *motivation.mutable_fits()->rbegin());
      case PieceKind::kRuleNumbers:
        return AddNumbers(input, motivation);
      case PieceKind::kFolded:
        *motivation.mutable_folded() += content;
        return content.size() % sizeof(FoldedRule) == 0;
      default:
        return false;
    }
  }

  std::string Finish() {
    for (int m = 0; m < state_.knowledge().motivations_size(); ++m) {
      std::string& bytes = *state_.mutable_knowledge()->mutable_motivations(m)->mutable_folded();
      std::vector<FoldedRule> folded = FromBytes<FoldedRule>(bytes);
      std::ranges::sort(folded, {}, &FoldedRule::rule);
      ToBytes<FoldedRule>(folded, bytes);
    }
    if (state_.npc().has_credit()) {
      credit_.tick = state_.npc().credit().tick();
      credit_.errors.Push(FromBytes<float>(errors_));
      EncodeCreditQueues(credit_, *state_.mutable_npc()->mutable_credit());
    }
    return state_.SerializeAsString();
  }

 private:
  static bool AddNumbers(CodedInputStream& input, v1::MotivationState& motivation) {
    const size_t rules = motivation.actions_size();
    std::string& counts = *motivation.mutable_counts();
    std::string& estimates = *motivation.mutable_estimates();
    RuleNumbers numbers;
    motivation.mutable_strengths()->Resize(static_cast<int>(rules), 0);
    counts.resize(rules * sizeof(numbers.counts));
    estimates.resize(rules * sizeof(numbers.estimate));
    while (!input.ExpectAtEnd()) {
      if (!ReadItem(input, numbers) || numbers.rule >= rules) return false;
      motivation.set_strengths(numbers.rule, numbers.strength);
      std::memcpy(&counts[numbers.rule * sizeof(numbers.counts)], &numbers.counts,
                  sizeof(numbers.counts));
      std::memcpy(&estimates[numbers.rule * sizeof(numbers.estimate)], &numbers.estimate,
                  sizeof(numbers.estimate));
    }
    return true;
  }

  bool AddChoices(CodedInputStream& input) {
    uint32_t tick = 0;
    if (!ReadItem(input, tick)) return false;
    for (ChoiceHeader header; !input.ExpectAtEnd();) {
      if (!ReadItem(input, header) || ReadSized(input, credit_.prior_errors) < 0 ||
          ReadSized(input, credit_.perceptions) < 0) {
        return false;
      }
      const int shares = ReadSized(input, credit_.shares);
      if (shares < 0) return false;
      credit_.choices.Push({.tick = tick,
                            .share_count = static_cast<uint32_t>(shares),
                            .chosen = header.chosen,
                            .target_count = header.target_count,
                            .duration = header.duration,
                            .refused = header.refused != 0,
                            .thinning = header.thinning,
                            .incumbents = header.incumbents});
    }
    return true;
  }

  v1::BrainState state_;
  OpenCredit credit_;
  std::string errors_;
};

absl::Status PiecesDoNotFit() { return absl::DataLossError("its pieces do not fit together"); }

}  // namespace
}  // namespace mhics::internal

namespace mhics {

absl::Status BrainPieces::Apply(const v1::BrainDelta& delta) {
  if (delta.runs_size() % 3 != 0) return internal::PiecesDoNotFit();
  std::vector<std::string_view> next;
  std::span<const std::string_view> old = pieces_;
  std::string_view added = delta.pieces();
  auto size = delta.sizes().begin();
  for (int run = 0; run < delta.runs_size(); run += 3) {
    const size_t dropped = delta.runs(run);
    const size_t kept = delta.runs(run + 1);
    if (dropped + kept > old.size()) return internal::PiecesDoNotFit();
    std::ranges::copy(old.subspan(dropped, kept), std::back_inserter(next));
    old = old.subspan(dropped + kept);
    for (uint32_t left = delta.runs(run + 2); left > 0; --left, ++size) {
      if (size == delta.sizes().end() || *size < internal::kTagBytes || *size > added.size()) {
        return internal::PiecesDoNotFit();
      }
      next.push_back(added.substr(0, *size));
      added.remove_prefix(*size);
    }
  }
  pieces_ = std::move(next);
  return absl::OkStatus();
}

absl::StatusOr<std::string> BrainPieces::Assemble() const {
  internal::Assembler assembler;
  for (const std::string_view piece : pieces_) {
    const uint32_t tag = internal::TagOfPiece(piece);
    if (!assembler.Add(static_cast<internal::PieceKind>(tag & 0xff), static_cast<int>(tag >> 8),
                       piece.substr(internal::kTagBytes))) {
      return internal::PiecesDoNotFit();
    }
  }
  return assembler.Finish();
}

PieceIndex BrainPieces::Index() const {
  PieceIndex index;
  index.hashes.reserve(pieces_.size());
  uint32_t last_tag = 0;
  for (const std::string_view piece : pieces_) {
    const uint32_t tag = internal::TagOfPiece(piece);
    const std::string_view content = piece.substr(internal::kTagBytes);
    const bool begins = std::exchange(last_tag, tag) != tag;
    if (static_cast<internal::PieceKind>(tag & 0xff) == internal::PieceKind::kLog) {
      if (begins) index.queues.push_back({tag, static_cast<uint32_t>(index.hashes.size())});
      index.queues.back().sizes.push_back(static_cast<uint16_t>(content.size()));
    }
    index.hashes.push_back(internal::HashPiece(tag, content));
  }
  return index;
}

}  // namespace mhics
