#include "mhics/engine/archetype.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "mhics/engine/internal/spec_check.h"
#include "mhics/engine/internal/state/layout.h"

namespace mhics {
namespace {

// A client looks up every name of every frame. Most are told apart by their size and their ends,
// which take a fraction of the time to hash and compare.
struct NameKey {
  explicit NameKey(std::string_view text) : name(text) {
    const auto read = [&]<typename Word>(Word word) {
      std::memcpy(&word, text.data(), sizeof(word));
      front = word;
      std::memcpy(&word, text.data() + text.size() - sizeof(word), sizeof(word));
      back = word;
    };
    if (text.size() >= sizeof(uint64_t)) {
      read(uint64_t{0});
    } else if (text.size() >= sizeof(uint32_t)) {
      read(uint32_t{0});
    } else {
      for (const char letter : text) front = front << 8 | static_cast<uint8_t>(letter);
    }
  }

  bool operator==(const NameKey& other) const {
    return front == other.front && back == other.back && name.size() == other.name.size() &&
           (name.size() <= 2 * sizeof(uint64_t) || name == other.name);
  }

  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const NameKey& key) {
    return Hash::combine(std::move(hash), key.front + key.name.size(), key.back);
  }

  std::string_view name;
  uint64_t front = 0;
  uint64_t back = 0;
};

// Keys point into the spec.
class NamePositions {
 public:
  template <typename Entry>
  explicit NamePositions(const std::vector<Entry>& entries) {
    // A derived perception repeats the name of its number, which comes first and so stays.
    for (int i = 0; i < std::ssize(entries); ++i) positions_.emplace(NameKey(entries[i].name), i);
  }

  std::optional<int> Find(std::string_view name) const {
    const auto found = positions_.find(NameKey(name));
    return *(found == positions_.end() ? &kNone : &found->second);
  }

 private:
  // Whole optionals, as GCC puts one together in memory and then stalls on reading it back.
  static constexpr std::optional<int> kNone = std::nullopt;
  absl::flat_hash_map<NameKey, std::optional<int>> positions_;
};

std::string DescribeCondition(const PerceptionSpec& perception, const Condition& condition) {
  std::vector<absl::string_view> accepted;
  std::vector<absl::string_view> refused;
  for (int value = 0; value < std::ssize(perception.values); ++value) {
    const bool listed = std::find(condition.values.begin(), condition.values.end(), value) !=
                        condition.values.end();
    (listed ? accepted : refused).emplace_back(perception.values[value].name);
  }
  const std::string subject = absl::StrCat(condition.on_target ? "target." : "", perception.name);
  if (accepted.size() > 1 && refused.size() == 1) {
    return absl::StrCat(subject, " is not ", refused.front());
  }
  if (accepted.empty()) return absl::StrCat(subject, " is none of its values");
  return absl::StrCat(subject, " is ", absl::StrJoin(accepted, " or "));
}

}  // namespace

struct Archetype::Names {
  NamePositions perceptions;
  NamePositions target_perceptions;
  NamePositions actions;
  NamePositions motivations;
};

absl::StatusOr<std::shared_ptr<const Archetype>> Archetype::Create(ArchetypeSpec spec) {
  internal::Normalize(spec);
  if (absl::Status status = internal::CheckSpec(spec); !status.ok()) return status;
  return std::shared_ptr<const Archetype>(new Archetype(std::move(spec)));
}

Archetype::Archetype(ArchetypeSpec spec)
    : spec_(std::move(spec)),
      layout_(std::make_unique<internal::Layout>(spec_)),
      names_(std::make_unique<Names>(
          Names{NamePositions(spec_.perceptions), NamePositions(spec_.target_perceptions),
                NamePositions(spec_.actions), NamePositions(spec_.motivations)})) {}

Archetype::~Archetype() = default;

std::optional<int> Archetype::FindPerception(std::string_view name) const {
  return names_->perceptions.Find(name);
}

std::optional<int> Archetype::FindTargetPerception(std::string_view name) const {
  return names_->target_perceptions.Find(name);
}

std::optional<int> Archetype::FindAction(std::string_view name) const {
  return names_->actions.Find(name);
}

std::optional<int> Archetype::FindMotivation(std::string_view name) const {
  return names_->motivations.Find(name);
}

std::string Archetype::Describe(const Conditions& conditions) const {
  if (conditions.empty()) return "always";
  return absl::StrJoin(conditions, " and ", [&](std::string* out, const Condition& condition) {
    const auto& perceptions = condition.on_target ? spec_.target_perceptions : spec_.perceptions;
    const PerceptionSpec& read = perceptions[condition.perception];
    out->append(DescribeCondition(read, condition));
    const auto is_said = [&](const Condition& one) {
      return std::ranges::count(conditions, one) > 0;
    };
    if (std::ranges::all_of(read.among, is_said)) return;
    absl::StrAppend(out, " (of those where ", Describe(read.among), ")");
  });
}

std::string Archetype::Describe(const RuleSpec& rule) const {
  const ActionSpec& action = spec_.actions[rule.action];
  return absl::StrCat("if ", Describe(rule.when), " then ", action.name,
                      action.takes_target ? " target" : "");
}

void InsertPerception(PerceptionSpec added, int place, ArchetypeSpec& spec) {
  const auto shift = [place](int& perception) { perception += perception >= place ? 1 : 0; };
  const auto shift_all = [&](Conditions& conditions) {
    for (Condition& condition : conditions) {
      if (!condition.on_target) shift(condition.perception);
    }
  };
  for (PerceptionSpec& perception : spec.perceptions) {
    if (perception.is_derived()) shift(perception.number);
  }
  for (ActionSpec& action : spec.actions) {
    shift_all(action.required);
    for (Conditions& clause : action.never) shift_all(clause);
    for (Assignment& assignment : action.sets) shift(assignment.perception);
  }
  for (MotivationSpec& motivation : spec.motivations) {
    for (RuleSpec& rule : motivation.rules) shift_all(rule.when);
  }
  spec.perceptions.insert(spec.perceptions.begin() + place, std::move(added));
}

}  // namespace mhics
