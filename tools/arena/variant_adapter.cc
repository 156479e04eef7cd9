#include "mhics/tools/arena/variant_adapter.h"

#include <algorithm>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/tools/arena/rng.h"
#include "mhics/tools/arena/task.h"
#include "mhics/tools/arena/variant.h"

namespace mhics::arena {
namespace {

constexpr int kAbsent = -1;

// Whether a world knows of an entry. Memory, timers, derived perceptions and sequences stay inside
// a brain.
bool InWorld(const PerceptionSpec& perception) { return perception.is_sent(); }
bool InWorld(const ActionSpec& action) { return action.steps.empty(); }
bool InWorld(const MotivationSpec& /*motivation*/) { return true; }
bool InWorld(const ValueSpec& /*value*/) { return true; }

// For each entry of `from`, the position in `to` of the world's entry of that name, or kAbsent.
template <typename Spec>
std::vector<int> Positions(const std::vector<Spec>& from, const std::vector<Spec>& to) {
  std::vector<int> positions;
  for (const Spec& entry : from) {
    const auto found = std::find_if(to.begin(), to.end(), [&](const Spec& other) {
      return InWorld(other) && other.name == entry.name;
    });
    positions.push_back(found == to.end() ? kAbsent : static_cast<int>(found - to.begin()));
  }
  return positions;
}

// `agree(original, variant)` judges two entries of one name, and `rule` says in words what it asks.
template <typename Spec, typename Agree>
absl::Status CheckEntries(const std::string& kind, const std::vector<Spec>& original,
                          const std::vector<Spec>& variant, Agree agree, const char* rule) {
  const std::vector<int> positions = Positions(variant, original);
  for (size_t i = 0; i < variant.size(); ++i) {
    if (!InWorld(variant[i])) continue;
    if (positions[i] == kAbsent) {
      std::vector<Spec> known = original;
      std::erase_if(known, [](const Spec& entry) { return !InWorld(entry); });
      return absl::InvalidArgumentError(UnknownName(kind, variant[i].name, NamesOf(known)));
    }
    if (!agree(original[positions[i]], variant[i])) {
      return absl::InvalidArgumentError(
          absl::StrCat(kind, " ", Quoted(variant[i].name), " must keep ", rule));
    }
  }
  return absl::OkStatus();
}

bool PerceptionsAgree(const PerceptionSpec& original, const PerceptionSpec& variant) {
  if (original.is_number()) return variant.is_number();
  if (original.kind != variant.kind) return false;
  if (original.kind != PerceptionKind::kValues) return true;
  const std::vector<int> positions = Positions(original.values, variant.values);
  return std::find(positions.begin(), positions.end(), kAbsent) == positions.end();
}

std::set<std::string> ResourceNames(const ArchetypeSpec& spec, const ActionSpec& action) {
  std::set<std::string> names;
  for (const int resource : action.uses) names.insert(spec.resources[resource]);
  return names;
}

// Where one list of perceptions, and each listed value, is in the variant.
class PerceptionMap {
 public:
  PerceptionMap(const std::vector<PerceptionSpec>& from, const std::vector<PerceptionSpec>& to)
      : positions_(Positions(from, to)), values_(from.size()) {
    for (size_t i = 0; i < from.size(); ++i) {
      if (positions_[i] != kAbsent && from[i].kind == PerceptionKind::kValues) {
        values_[i] = Positions(from[i].values, to[positions_[i]].values);
      }
    }
  }

  // Calls `add(perception, value)` with one reading in the variant's terms, if it has a place
  // there.
  template <typename Add>
  void Translate(const Readings& readings, size_t entry, Add add) const {
    const uint32_t key = readings.keys[entry];
    const double value = readings.values[entry];
    if (positions_[key] == kAbsent) return;
    add(positions_[key], values_[key].empty() ? value : values_[key][static_cast<size_t>(value)]);
  }

 private:
  std::vector<int> positions_;
  std::vector<std::vector<int>> values_;
};

class VariantAdapter final : public Driver {
 public:
  VariantAdapter(std::shared_ptr<const Archetype> original, std::unique_ptr<Driver> driver,
                 uint64_t seed, double reward_scale)
      : Driver(std::move(original)),
        driver_(std::move(driver)),
        reward_scale_(reward_scale),
        perceptions_(archetype()->spec().perceptions, variant().perceptions),
        target_perceptions_(archetype()->spec().target_perceptions, variant().target_perceptions),
        motivations_(Positions(archetype()->spec().motivations, variant().motivations)),
        actions_(Positions(archetype()->spec().actions, variant().actions)),
        original_actions_(Positions(variant().actions, archetype()->spec().actions)),
        flicker_(driver_->archetype()->FindPerception(kFlicker)),
        slot_(driver_->archetype()->FindPerception(kSlot)),
        rng_(seed, kFlickerStream, 0) {}

  absl::Status Decide(std::span<const Observation> observations,
                      std::span<Decision> decisions) override {
    if (flicker_) flickered_ = (flickered_ + rng_.Between(1, kFlickerValues - 1)) % kFlickerValues;
    builders_.resize(observations.size());
    translated_.resize(observations.size());
    for (size_t i = 0; i < observations.size(); ++i) {
      Translate(observations[i], i, builders_[i]);
      translated_[i] = builders_[i].View();
    }
    RETURN_IF_ERROR(driver_->Decide(translated_, decisions));
    for (Decision& decision : decisions) {
      for (ChosenAction& chosen : decision.actions) {
        chosen.ref.action = original_actions_[chosen.ref.action];
      }
      for (ActionRef& stopped : decision.stopped)
        stopped.action = original_actions_[stopped.action];
    }
    return absl::OkStatus();
  }

  absl::StatusOr<BrainReport> Sample() override { return driver_->Sample(); }
  absl::StatusOr<std::vector<BrainReport>> Finish() override { return driver_->Finish(); }
  std::vector<ArchetypeSpec> Export() const override { return driver_->Export(); }

 private:
  static constexpr uint64_t kFlickerStream = 1001;  // Distinct from every world's.

  const ArchetypeSpec& variant() const { return driver_->archetype()->spec(); }

  void Translate(const Observation& seen, size_t slot, ObservationBuilder& out) const {
    out.Begin(seen.time).CopyUnnamed(seen);
    for (size_t i = 0; i < seen.perceptions.keys.size(); ++i) {
      perceptions_.Translate(seen.perceptions, i, [&](int key, double v) { out.Perceive(key, v); });
    }
    if (flicker_) out.Perceive(*flicker_, flickered_);
    if (slot_) out.Perceive(*slot_, static_cast<double>(slot));
    for (size_t i = 0; i < seen.signals.keys.size(); ++i) {
      const int motivation = motivations_[seen.signals.keys[i] / kSignalFields];
      if (motivation == kAbsent) continue;
      out.Signal(motivation, static_cast<SignalField>(seen.signals.keys[i] % kSignalFields),
                 seen.signals.values[i] * reward_scale_);
    }
    size_t entry = 0;
    for (size_t target = 0; target < seen.targets.size(); ++target) {
      out.AddTarget(seen.targets[target]);
      for (const size_t end = entry + seen.target_sizes[target]; entry < end; ++entry) {
        target_perceptions_.Translate(seen.target_perceptions, entry,
                                      [&](int key, double v) { out.PerceiveTarget(key, v); });
      }
    }
    const auto add_all = [&](std::span<const ActionRef> refs, auto add) {
      for (const auto& [action, target] : refs) {
        if (actions_[action] != kAbsent) (out.*add)({actions_[action], target});
      }
    };
    add_all(seen.unavailable, &ObservationBuilder::Unavailable);
    add_all(seen.finished, &ObservationBuilder::Finished);
    add_all(seen.refused, &ObservationBuilder::Refused);
    add_all(seen.did, &ObservationBuilder::Did);
  }

  std::unique_ptr<Driver> driver_;
  double reward_scale_;
  PerceptionMap perceptions_;
  PerceptionMap target_perceptions_;
  std::vector<int> motivations_;
  std::vector<int> actions_;
  std::vector<int> original_actions_;
  std::optional<int> flicker_;
  std::optional<int> slot_;
  Rng rng_;
  int flickered_ = 0;
  std::vector<ObservationBuilder> builders_;
  std::vector<Observation> translated_;
};

}  // namespace

absl::Status CheckVariant(const Archetype& original, const Archetype& variant) {
  const ArchetypeSpec& from = original.spec();
  const ArchetypeSpec& to = variant.spec();
  std::vector<PerceptionSpec> perceptions = to.perceptions;
  if (const std::optional<int> flicker = variant.FindPerception(kFlicker)) {
    const PerceptionSpec& spec = perceptions[*flicker];
    if (!spec.is_sent() || spec.kind != PerceptionKind::kValues ||
        spec.values.size() != kFlickerValues) {
      return absl::InvalidArgumentError(absl::StrCat(
          "perception ", Quoted(kFlicker), " must be a list of ", kFlickerValues, " values"));
    }
    perceptions.erase(perceptions.begin() + *flicker);
  }
  std::erase_if(perceptions, [&](const PerceptionSpec& spec) {
    return spec.name == kSlot && spec.is_number() && !original.FindPerception(kSlot);
  });
  constexpr const char* kPerceptionRule = "the kind and the listed values that the task gives it";
  absl::Status status =
      CheckEntries("perception", from.perceptions, perceptions, PerceptionsAgree, kPerceptionRule);
  status.Update(CheckEntries("target perception", from.target_perceptions, to.target_perceptions,
                             PerceptionsAgree, kPerceptionRule));
  status.Update(CheckEntries(
      "action", from.actions, to.actions,
      [&](const ActionSpec& a, const ActionSpec& b) {
        return a.takes_target == b.takes_target && a.cooldown <= b.cooldown &&
               std::ranges::includes(ResourceNames(to, b), ResourceNames(from, a));
      },
      "the resources, the target and at least the cooldown that the task gives it"));
  status.Update(CheckEntries(
      "motivation", from.motivations, to.motivations,
      [](const MotivationSpec& a, const MotivationSpec& b) { return a.signal == b.signal; },
      "the signal that the task gives it"));
  return status;
}

absl::StatusOr<std::unique_ptr<Driver>> AdaptVariant(std::shared_ptr<const Archetype> original,
                                                     std::unique_ptr<Driver> driver, uint64_t seed,
                                                     double reward_scale) {
  RETURN_IF_ERROR(CheckVariant(*original, *driver->archetype()));
  const ArchetypeSpec& from = original->spec();
  const ArchetypeSpec& to = driver->archetype()->spec();
  for (const MotivationSpec& motivation : to.motivations) {
    if (motivation.signal == Signal::kNeed && reward_scale > 1) {
      return absl::InvalidArgumentError(
          "a need lies between 0 and 1, so this task's reward scale cannot be above 1");
    }
  }
  const bool same_positions = from.perceptions == to.perceptions &&
                              from.target_perceptions == to.target_perceptions &&
                              from.actions == to.actions &&
                              std::ranges::equal(from.motivations, to.motivations, {},
                                                 &MotivationSpec::name, &MotivationSpec::name);
  if (same_positions && reward_scale == 1) return driver;
  return std::make_unique<VariantAdapter>(std::move(original), std::move(driver), seed,
                                          reward_scale);
}

}  // namespace mhics::arena
