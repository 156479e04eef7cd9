#ifndef MHICS_ENGINE_ARCHETYPE_H_
#define MHICS_ENGINE_ARCHETYPE_H_

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "mhics/engine/archetype_spec.h"

namespace mhics {
namespace internal {
struct Layout;
}  // namespace internal

// One version of one kind of NPC: checked, immutable, and shared by its brains and by any threads.
class Archetype {
 public:
  // Fails with kInvalidArgument, naming the entry at fault. Sorts conditions and their values, so
  // that equal meanings have equal specs.
  static absl::StatusOr<std::shared_ptr<const Archetype>> Create(ArchetypeSpec spec);

  Archetype(const Archetype&) = delete;
  Archetype& operator=(const Archetype&) = delete;
  ~Archetype();

  const ArchetypeSpec& spec() const { return spec_; }
  const std::string& name() const { return spec_.name; }

  // Positions in spec(), by name, in constant time.
  std::optional<int> FindPerception(std::string_view name) const;
  std::optional<int> FindTargetPerception(std::string_view name) const;
  std::optional<int> FindAction(std::string_view name) const;
  std::optional<int> FindMotivation(std::string_view name) const;

  // "place is home or market and gold is not poor"; "always" for no conditions.
  std::string Describe(const Conditions& conditions) const;
  // "if target.hostile is false then greet target"
  std::string Describe(const RuleSpec& rule) const;

  // For the engine's own use.
  const internal::Layout& layout() const { return *layout_; }

 private:
  struct Names;

  explicit Archetype(ArchetypeSpec spec);

  ArchetypeSpec spec_;
  std::unique_ptr<const internal::Layout> layout_;
  std::unique_ptr<const Names> names_;
};

// Adds to the NPC's own perceptions at `place`, and moves every reference to the later ones.
void InsertPerception(PerceptionSpec added, int place, ArchetypeSpec& spec);

}  // namespace mhics

#endif  // MHICS_ENGINE_ARCHETYPE_H_
