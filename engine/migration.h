// Carries a brain from one version of its archetype to another, by name.

#ifndef MHICS_ENGINE_MIGRATION_H_
#define MHICS_ENGINE_MIGRATION_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "mhics/engine/archetype.h"
#include "mhics/engine/brain.h"
#include "mhics/engine/shared_brain.h"

namespace mhics {

// Where each entry of the old version stands in the new one; unset if it is gone. An entry is
// followed by its new `was` first, then by its name, and last by the name that it had before.
struct NameMap {
  struct Perception {
    std::optional<int> position;
    std::vector<std::optional<int>> values;

    bool operator==(const Perception&) const = default;
  };

  std::vector<Perception> perceptions;
  std::vector<Perception> target_perceptions;
  std::vector<std::optional<int>> actions;
  std::vector<std::optional<int>> motivations;
  // By old motivation: its listed rules, which are followed by name, or else by what they say.
  std::vector<std::vector<std::optional<int>>> rules;

  // Goes on to where `next` takes each entry.
  void Extend(const NameMap& next);

  bool operator==(const NameMap&) const = default;
};

struct MigrationCounts {
  int rules_kept = 0;
  int rules_added = 0;
  int rules_dropped = 0;
  int learned_rules_dropped = 0;  // Of the dropped: those that learning had made or tuned.
};

// Immutable, and usable from any thread.
class Migration {
 public:
  // If `to` came before `from`, `undone` says where its entries went on the way there. They then go
  // back the same way, whatever they were called meanwhile.
  Migration(std::shared_ptr<const Archetype> from, std::shared_ptr<const Archetype> to,
            const NameMap& undone = {});

  // Goes on through `next`, which starts where this ends. Applying the result costs one step,
  // however many it stands for. Its losses are those of the steps.
  void Extend(const Migration& next);

  const std::shared_ptr<const Archetype>& from() const { return from_; }
  const std::shared_ptr<const Archetype>& to() const { return to_; }
  const NameMap& names() const { return names_; }

  // The changes that can discard any amount of learning, one sentence each, such as "perception
  // 'gold' is removed".
  const std::vector<std::string>& losses() const { return losses_; }
  // The same for the smaller ones: listed rules that are gone, with what was learned about them.
  // Every brain keeps all that it learned if both lists are empty.
  std::vector<std::string> DroppedRules() const;
  // False if brains start again from the new version's rules.
  bool keeps_learning() const { return keeps_learning_; }
  // Whether the new version could play otherwise than the old.
  bool disturbs() const { return disturbs_; }

  // `brain` must be of the version from(). Adds to `counts` if given.
  Brain Apply(const Brain& brain, MigrationCounts* counts = nullptr) const;
  Member Apply(const Member& member) const;

 private:
  std::shared_ptr<const Archetype> from_;
  std::shared_ptr<const Archetype> to_;
  NameMap names_;
  std::vector<std::string> losses_;
  bool keeps_learning_;
  bool disturbs_;
};

}  // namespace mhics

#endif  // MHICS_ENGINE_MIGRATION_H_
