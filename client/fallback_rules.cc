#include "mhics/client/fallback_rules.h"

#include "absl/hash/hash.h"
#include "mhics/codec/brain_codec.h"
#include "mhics/engine/steering.h"

namespace mhics::internal {

std::shared_ptr<FallbackRules> RulesSlot::rules() const {
  const std::lock_guard lock(mutex_);
  return rules_;
}

void RulesSlot::Store(std::shared_ptr<FallbackRules> rules) {
  const std::lock_guard lock(mutex_);
  rules_.swap(rules);
}

std::shared_ptr<const NamedVersion> RulesDecoder::Newest(const std::string& archetype) const {
  const std::lock_guard lock(mutex_);
  const auto found = newest_.find(archetype);
  return found == newest_.end() ? nullptr : found->second;
}

std::shared_ptr<const NamedVersion> RulesDecoder::NoteNewest(
    const std::shared_ptr<const NamedVersion>& sent) {
  const std::string& name = sent->archetype->name();
  std::shared_ptr<const NamedVersion> known = Newest(name);
  if (known == sent || (known && known->archetype->spec() == sent->archetype->spec())) return known;
  const std::lock_guard lock(mutex_);
  return newest_[name] = sent;
}

std::shared_ptr<FallbackRules> RulesDecoder::Decode(const std::shared_ptr<const NamedVersion>& sent,
                                                    const std::string& bytes) {
  const std::shared_ptr<const NamedVersion> version = NoteNewest(sent);
  if (copies_.size() >= sweep_at_) {
    absl::erase_if(copies_, [](const auto& entry) { return entry.second.expired(); });
    sweep_at_ = 2 * copies_.size() + 64;
  }
  std::weak_ptr<FallbackRules>& copy = copies_[{version.get(), absl::HashOf(bytes)}];
  if (std::shared_ptr<FallbackRules> same = copy.lock()) return same;
  absl::StatusOr<Brain> brain = DecodeBrain(bytes, version->archetype);
  if (!brain.ok()) return nullptr;
  SetMode(*brain, Mode::kFrozen);
  auto rules = std::make_shared<FallbackRules>(FallbackRules{version, *std::move(brain)});
  copy = rules;
  return rules;
}

std::shared_ptr<FallbackRules> RulesUpdater::Update(
    const FallbackRules& rules, const std::shared_ptr<const NamedVersion>& newest) {
  if (!last_ || last_->from() != rules.brain.archetype() || last_->to() != newest->archetype) {
    last_.emplace(rules.brain.archetype(), newest->archetype);
  }
  Brain brain = last_->Apply(rules.brain);
  SetMode(brain, Mode::kFrozen);
  return std::make_shared<FallbackRules>(FallbackRules{newest, std::move(brain)});
}

}  // namespace mhics::internal
