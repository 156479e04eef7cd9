#include "mhics/server/snapshots/family_plan.h"

#include <map>
#include <memory>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "mhics/codec/archetype_yaml.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/server/snapshots/patching.h"

namespace mhics {
namespace {

// Walks down from each archetype that has no base on the server. For one plan.
class FamilyPlanner {
 public:
  FamilyPlanner(const Catalog& catalog, Catalog::Archetypes given, FamilyOptions options)
      : catalog_(catalog), options_(options), planned_at_(catalog.size()) {
    for (const ArchetypeVersion* version : catalog.Latest()) {
      nodes_[version->archetype->name()].archetype = version->archetype;
    }
    for (const auto& archetype : given) nodes_[archetype->name()] = {archetype, /*given=*/true};
    for (auto& [name, node] : nodes_) {
      const auto base = nodes_.find(node.archetype->spec().extends);
      if (base == nodes_.end()) continue;
      node.base = &base->second;
      base->second.children.push_back(&node);
    }
  }

  absl::StatusOr<FamilyPlan> Plan() && {
    for (auto& [name, root] : nodes_) {
      if (root.base != nullptr) continue;
      std::vector<Patch> family;
      std::vector<Node*> queue = {&root};
      for (size_t i = 0; i < queue.size(); ++i) {
        Node& node = *queue[i];
        RETURN_IF_ERROR(Visit(node, family));
        queue.insert(queue.end(), node.children.begin(), node.children.end());
      }
      if (!family.empty()) plan_.families.push_back(std::move(family));
    }
    for (const auto& [name, node] : nodes_) {
      if (node.given && !node.visited) return Cycle(node);
    }
    RETURN_IF_ERROR(CheckConsent(required_, options_.discard_learning));
    return std::move(plan_);
  }

 private:
  struct Node {
    std::shared_ptr<const Archetype> archetype;  // Once visited, what it will be.
    bool given = false;
    bool visited = false;
    bool changed = false;
    bool forces_children = false;  // It changes because of what was given.
    const Node* base = nullptr;
    std::vector<Node*> children;
  };

  static absl::Status Cycle(const Node& first) {
    std::string path;
    std::set<const Node*> seen;
    const Node* node = &first;
    for (; seen.insert(node).second; node = node->base)
      path += Quoted(node->archetype->name()) + " -> ";
    return absl::InvalidArgumentError(
        absl::StrCat("these archetypes would extend each other in a cycle: ", path,
                     Quoted(node->archetype->name())));
  }

  bool IsServed(const Node& node) const {
    return catalog_.ForNewBrain(node.archetype->name()).ok();
  }

  absl::StatusOr<Patch> PlanOne(const Node& node) const {
    std::shared_ptr<const Archetype> archetype = node.archetype;
    if (const Node* base = node.base; base != nullptr && (base->changed || IsServed(*base))) {
      auto rebased = RebaseArchetype(*archetype, *base->archetype);
      if (!rebased.ok()) {
        return absl::FailedPreconditionError(absl::StrCat(
            "archetype ", Quoted(archetype->name()), " does not fit ",
            base->changed ? "the new version of" : "the server's version of", " its base ",
            Quoted(base->archetype->name()), ": ", rebased.status().message()));
      }
      archetype = *std::move(rebased);
    }
    Patch patch = catalog_.Plan(std::move(archetype));
    patch.applied = node.given ? options_.applied : patch.previous->applied;
    patch.planned_at = planned_at_;
    return patch;
  }

  absl::Status Visit(Node& node, std::vector<Patch>& family) {
    node.visited = true;
    const bool follows = node.base != nullptr && (node.base->changed || options_.mend);
    if (!node.given && !follows) return absl::OkStatus();
    const bool forced = node.given || node.base->forces_children;
    const bool required = node.given || (forced && IsServed(node));
    absl::StatusOr<Patch> patch = PlanOne(node);
    absl::Status status = patch.status();
    if (status.ok() && !required) status = CheckConsent({&*patch, 1}, options_.discard_learning);
    if (!status.ok()) {
      if (required) return status;
      plan_.left_behind.push_back(
          absl::StrCat(Quoted(node.archetype->name()),
                       " keeps its version and does not follow its base: ", status.message()));
      return absl::OkStatus();
    }
    node.archetype = patch->archetype;
    node.changed = patch->changes();
    node.forces_children = forced && node.changed;
    if (required) required_.push_back(*patch);
    if (node.given || node.changed) family.push_back(*std::move(patch));
    return absl::OkStatus();
  }

  const Catalog& catalog_;
  const FamilyOptions options_;
  const uint64_t planned_at_;
  std::map<std::string, Node> nodes_;
  std::vector<Patch> required_;  // Asked about together, so that a refusal lists every loss.
  FamilyPlan plan_;
};

}  // namespace

absl::StatusOr<FamilyPlan> PlanFamilies(const Catalog& catalog, Catalog::Archetypes given,
                                        FamilyOptions options) {
  return FamilyPlanner(catalog, given, options).Plan();
}

}  // namespace mhics
