#include <google/protobuf/arena.h>

#include <algorithm>
#include <array>

#include "mhics/codec/brain_delta.h"
#include "mhics/codec/stored/brain_state_codec.h"
#include "mhics/codec/stored/pieces.h"
#include "mhics/engine/internal/state/prefetch.h"

namespace mhics::internal {
namespace {

// When a queue's front moves on, the rest of the piece that it was in is written again.
constexpr size_t kLongestLogPiece = 512;
constexpr size_t kLongestErrorsPiece = 96;

template <typename Item>
std::string_view BytesOf(std::span<const Item> items) {
  return {reinterpret_cast<const char*>(items.data()), items.size_bytes()};
}

// Takes a brain's pieces in order, and looks for each among the old ones that are left.
class DeltaWriter {
 public:
  DeltaWriter(const PieceIndex& old, v1::BrainDelta& delta) : old_(old), delta_(delta) {
    index_.hashes.reserve(old.hashes.size() + old.hashes.size() / 8);
  }

  // Returns false if there is no such piece.
  bool KeepIfKnown(uint64_t hash) {
    const auto rest = std::span(old_.hashes).subspan(next_);
    const auto found = std::ranges::find(rest, hash);
    if (found != rest.end()) Keep(next_ + (found - rest.begin()));
    return found != rest.end();
  }

  void Add(uint32_t tag, std::string_view content, uint64_t hash) {
    if (delta_.runs().empty()) BeginRun(0);
    ++*delta_.mutable_runs()->rbegin();
    delta_.add_sizes(kTagBytes + content.size());
    delta_.mutable_pieces()->append(reinterpret_cast<const char*>(&tag), kTagBytes).append(content);
    index_.hashes.push_back(hash);
  }

  void Put(uint32_t tag, std::string_view content) {
    if (const uint64_t hash = HashPiece(tag, content); !KeepIfKnown(hash)) Add(tag, content, hash);
  }

  void Put(uint32_t tag, const google::protobuf::MessageLite& message) {
    message.SerializeToString(&serialized_);
    Put(tag, serialized_);
  }

  // `origin` counts the bytes that have left the queue. It only says where to look.
  void PutQueue(uint32_t tag, std::string_view bytes, uint64_t origin, size_t longest) {
    PieceIndex::Queue queue = {tag, static_cast<uint32_t>(index_.hashes.size()), origin};
    size_t done = 0;
    const auto add_up_to = [&](size_t end) {
      for (; done < end; done += queue.sizes.back()) {
        const std::string_view content = bytes.substr(done, std::min(longest, end - done));
        Add(tag, content, HashPiece(tag, content));
        queue.sizes.push_back(static_cast<uint16_t>(content.size()));
      }
    };
    const auto before = std::ranges::find(old_.queues, tag, &PieceIndex::Queue::tag);
    if (before != old_.queues.end() && before->first >= next_) {
      queue.sizes.reserve(before->sizes.size() + 2);
      uint64_t end = before->origin;
      for (size_t i = 0; i < before->sizes.size(); ++i) {
        const uint16_t size = before->sizes[i];
        const uint64_t begin = std::exchange(end, end + size);
        if (begin < origin || end - origin > bytes.size() ||
            HashPiece(tag, bytes.substr(begin - origin, size)) != old_.hashes[before->first + i]) {
          continue;
        }
        add_up_to(begin - origin);
        Keep(before->first + i);
        queue.sizes.push_back(size);
        done += size;
      }
    }
    add_up_to(bytes.size());
    index_.queues.push_back(std::move(queue));
  }

  PieceIndex Finish() && {
    index_.hashes.shrink_to_fit();
    return std::move(index_);
  }

 private:
  void BeginRun(size_t dropped) {
    for (const size_t count : {dropped, size_t{0}, size_t{0}}) delta_.add_runs(count);
  }

  void Keep(size_t position) {
    if (delta_.runs().empty() || position > next_ || *delta_.runs().rbegin() > 0) {
      BeginRun(position - next_);
    }
    ++*std::next(delta_.mutable_runs()->rbegin());
    next_ = position + 1;
    index_.hashes.push_back(old_.hashes[position]);
  }

  const PieceIndex& old_;
  v1::BrainDelta& delta_;
  PieceIndex index_;
  size_t next_ = 0;  // Of the old pieces.
  std::string serialized_;
};

// Cuts a brain into its pieces.
class BrainCutter {
 public:
  BrainCutter(const BrainState& state, uint64_t version, DeltaWriter& writer)
      : state_(state), layout_(state.archetype->layout()), version_(version), writer_(writer) {}

  void Cut() {
    if (state_.inherited != layout_.initial) PutKnowledge(state_.knowledge());
    auto& rest = New<v1::BrainState>();
    EncodeSettings(state_, rest);
    EncodeNpc(state_.npc, *rest.mutable_npc());
    writer_.Put(TagOf(PieceKind::kState), rest);
    if (state_.npc.credit.started) PutCreditQueues(state_.npc.credit);
  }

 private:
  template <typename Message>
  Message& New() {
    return *static_cast<Message*>(Message::default_instance().New(&arena_));
  }

  template <typename Encode>
  void PutOfKnowledge(Encode encode) {
    auto& proto = New<v1::BrainState>();
    encode(*proto.mutable_knowledge());
    writer_.Put(TagOf(PieceKind::kState), proto);
  }

  void PutKnowledge(const Knowledge& knowledge) {
    PutOfKnowledge([&](v1::KnowledgeState& proto) {
      EncodeSalts(layout_, knowledge, proto);
      for (size_t group = 0; group < knowledge.logs.size(); ++group) proto.add_logs();
    });
    for (int m = 0; m < layout_.motivation_count; ++m) PutMotivation(knowledge.motivations[m], m);
    if (!layout_.traits.fits) return;
    PutOfKnowledge([&](auto& proto) { EncodeFloor(knowledge.floor, *proto.mutable_floor()); });
    if (knowledge.trials != Trials()) {
      PutOfKnowledge(
          [&](auto& proto) { EncodeTrials(layout_, knowledge.trials, *proto.mutable_trials()); });
    }
    for (int group = 0; group < layout_.group_count; ++group) {
      const ChoiceLog& log = knowledge.logs[group];
      writer_.PutQueue(TagOf(PieceKind::kLog, group), BytesOf(log.bytes()), log.dropped_bytes(),
                       kLongestLogPiece);
    }
  }

  void PutMotivation(const MotivationKnowledge& known, int m) {
    auto& proto = New<v1::MotivationState>();
    if (!layout_.traits.fits) {
      EncodeRules(layout_, known.rules, proto);
      return writer_.Put(TagOf(PieceKind::kMotivation, m), proto);
    }
    PutConditions(known.rules, m);
    for (int group = 0; group < layout_.group_count; ++group) {
      PutNumbers(known.rules, m, group);
      auto& fit = New<v1::FitState>();
      EncodeFitResults(known.fits[group], fit);
      writer_.Put(TagOf(PieceKind::kFit, m), fit);
      fit.Clear();
      EncodeFitCounts(known.fits[group], fit);
      writer_.Put(TagOf(PieceKind::kFitCounts, m), fit);
    }
    EncodeCritic(known.critic, *proto.mutable_critic());
    writer_.Put(TagOf(PieceKind::kMotivation, m), proto);
  }

  // These cost the most to encode and change the least, so they are known by their memory.
  void PutConditions(const ClassifierSystem& rules, int m) {
    const uint32_t tag = TagOf(PieceKind::kMotivation, m);
    listings_.resize(rules.size());
    for (int rule = 0; rule < rules.size(); ++rule) listings_[rule] = rules.record(rule).listed;
    const uint64_t hash = absl::HashOf(version_, HashPiece(tag, BytesOf(rules.conditions().bits())),
                                       HashPiece(tag, BytesOf(rules.kinds())), listings_);
    if (writer_.KeepIfKnown(hash)) return;
    auto& proto = New<v1::MotivationState>();
    EncodeRules(layout_, rules, proto);
    proto.clear_strengths();
    proto.clear_counts();
    writer_.Add(tag, proto.SerializeAsString(), hash);
  }

  // A refit changes those of one group.
  void PutNumbers(const ClassifierSystem& rules, int m, int group) {
    numbers_.resize(rules.size());
    size_t count = 0;
    for (int rule = 0; rule < rules.size(); ++rule) {
      const RuleRecord& record = rules.record(rule);
      numbers_[count] = {static_cast<uint16_t>(rule),
                         {record.use, record.significance, record.experience},
                         rules.vote(rule).strength,
                         rules.estimate(rule)};
      count += rules.GroupOf(layout_, rule) == group ? 1 : 0;
    }
    if (count == 0) return;
    writer_.Put(TagOf(PieceKind::kRuleNumbers, m), BytesOf<RuleNumbers>({numbers_.data(), count}));
    content_.clear();
    for (const FoldedRule& folded : rules.folded_rules()) {
      if (rules.GroupOf(layout_, folded.rule) == group) Append(folded);
    }
    if (!content_.empty()) writer_.Put(TagOf(PieceKind::kFolded, m), content_);
  }

  void PutCreditQueues(const OpenCredit& credit) {
    const std::span<const OpenChoice> choices = credit.choices.items();
    if (choices.empty()) return;
    const size_t motivations = layout_.motivation_count;
    writer_.PutQueue(TagOf(PieceKind::kErrors), BytesOf(credit.errors.items()),
                     choices.front().tick * motivations * sizeof(float), kLongestErrorsPiece);
    std::span<const ShortFloat> prior_errors = credit.prior_errors.items();
    std::span<const Sensed> perceptions = credit.perceptions.items();
    std::span<const Share> shares = credit.shares.items();
    content_.clear();
    for (const OpenChoice& choice : choices) {
      if (content_.empty()) Append(choice.tick);
      Append(ChoiceHeader{choice.chosen, choice.target_count, choice.duration,
                          static_cast<uint8_t>(choice.refused), choice.thinning,
                          choice.incumbents});
      AppendFront(2 * motivations, prior_errors);
      AppendFront(layout_.vocabulary.own_perceptions() +
                      choice.target_count * layout_.vocabulary.target_perceptions(),
                  perceptions);
      AppendFront(choice.share_count, shares);
      if (&choice != &choices.back() && (&choice + 1)->tick == choice.tick) continue;
      writer_.Put(TagOf(PieceKind::kChoices), content_);
      content_.clear();
    }
  }

  template <typename Item>
  void Append(const Item& item) {
    content_ += BytesOf<Item>({&item, 1});
  }

  // Moves the first `count` items into the piece, after their size.
  template <typename Item>
  void AppendFront(size_t count, std::span<const Item>& items) {
    std::array<uint8_t, 5> size = {};
    const uint8_t* const end = google::protobuf::io::CodedOutputStream::WriteVarint32ToArray(
        count * sizeof(Item), size.data());
    content_ += BytesOf<uint8_t>({size.data(), end});
    content_ += BytesOf(items.first(count));
    items = items.subspan(count);
  }

  const BrainState& state_;
  const Layout& layout_;
  const uint64_t version_;
  DeltaWriter& writer_;
  // A brain's messages nearly always fit.
  alignas(8) std::array<char, 16'384> block_;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  google::protobuf::Arena arena_{block_.data(), block_.size()};
  std::string content_;
  std::vector<int16_t> listings_;
  std::vector<RuleNumbers> numbers_;
};

}  // namespace
}  // namespace mhics::internal

namespace mhics {

size_t PieceIndex::HeapBytes() const {
  size_t bytes = internal::HeapBytesOf(hashes, queues);
  for (const Queue& queue : queues) bytes += internal::HeapBytesOf(queue.sizes);
  return bytes;
}

bool EncodeDelta(const Brain& brain, uint64_t version, PieceIndex& index, v1::BrainDelta& delta) {
  const std::optional<internal::BrainState> gathered = internal::WithLanesGathered(brain.state());
  const internal::BrainState& state = gathered ? *gathered : brain.state();
  internal::PrefetchForSave(state);
  delta.Clear();
  internal::DeltaWriter writer(index, delta);
  internal::BrainCutter(state, version, writer).Cut();
  PieceIndex next = std::move(writer).Finish();
  const bool differs = next.hashes != index.hashes;
  index = std::move(next);
  return differs;
}

}  // namespace mhics
