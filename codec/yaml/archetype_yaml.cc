#include "mhics/codec/archetype_yaml.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/codec/yaml/archetype_file_set.h"
#include "mhics/codec/yaml/archetype_merge.h"
#include "mhics/codec/yaml/archetype_reader.h"
#include "mhics/codec/yaml/archetype_warnings.h"
#include "mhics/codec/yaml/yaml_files.h"
#include "mhics/codec/yaml/yaml_reader.h"
#include "mhics/codec/yaml_tree.h"

namespace mhics {
namespace {

using internal::ArchetypeFileSet;
using internal::YamlTree;

constexpr size_t kMostWarnings = 100;

// Leaves out what is said of `base` too, or fifty children would repeat it.
void AddWarnings(const YamlTree& tree, const Archetype* base, CheckedArchetype& checked) {
  std::vector<ArchetypeWarning> warnings = FindArchetypeWarnings(*checked.archetype);
  const auto inherited = [&](const ArchetypeWarning& warning) {
    return internal::SubjectOffset(tree, warning) == YamlTree::kInherited;
  };
  if (base != nullptr) {
    std::set<std::string> said;
    for (ArchetypeWarning& warning : FindArchetypeWarnings(*base))
      said.insert(std::move(warning.message));
    std::erase_if(warnings,
                  [&](const auto& it) { return inherited(it) && said.contains(it.message); });
  }
  for (size_t i = 0; i < warnings.size() && i <= kMostWarnings; ++i) {
    checked.warnings.push_back(
        absl::StrCat(tree.Place(internal::SubjectOffset(tree, warnings[i])), ": warning: ",
                     i < kMostWarnings
                         ? warnings[i].message
                         : absl::StrCat(warnings.size() - i, " more, of which the first is here")));
  }
  for (const auto& note : {FindPerceptionsLeftToDiscovery(*checked.archetype),
                           FindActionsLeftToDiscovery(*checked.archetype)}) {
    if (!note || inherited(*note)) continue;
    checked.notes.push_back(tree.Place(internal::SubjectOffset(tree, *note)) +
                            ": note: " + note->message);
  }
}

// `files_by_name` holds the archetypes already read from the same folder, and gains this one.
absl::StatusOr<CheckedArchetype> CheckFile(ArchetypeFileSet& set, ArchetypeFileSet::File& file,
                                           const FileLimits& limits,
                                           std::map<std::string, std::string>& files_by_name) {
  YamlTree tree(file.path, limits);
  RETURN_IF_ERROR(set.Resolve(file, tree));
  CheckedArchetype checked{.file = file.path, .archetype = *file.archetype};
  const auto [first, added] = files_by_name.emplace(checked.archetype->name(), file.path);
  if (!added) {
    return tree.Fault(internal::Field(tree.root(), "name").value->offset,
                      absl::StrCat("the archetype ", Quoted(first->first), " is also defined in ",
                                   Printable(first->second)));
  }
  AddWarnings(tree, file.base == nullptr ? nullptr : file.base->archetype->get(), checked);
  return checked;
}

}  // namespace

absl::StatusOr<std::shared_ptr<const Archetype>> ParseArchetypeYaml(std::string_view text,
                                                                    std::string_view source,
                                                                    const FileLimits& limits,
                                                                    const BaseFinder& find_base) {
  YamlTree tree(source, limits);
  RETURN_IF_ERROR(tree.Parse(text));
  ASSIGN_OR_RETURN(const std::string name, internal::ReadBaseName(tree));
  if (name.empty()) return internal::ResolveArchetype(tree, nullptr);
  if (!find_base) {
    return internal::BaseFault(
        tree, "the base " + Quoted(name) + " cannot be found, as this text is in no folder");
  }
  const absl::StatusOr<std::shared_ptr<const Archetype>> base = find_base(name);
  if (base.ok()) return internal::ResolveArchetype(tree, base->get());
  if (!absl::IsInvalidArgument(base.status())) return base.status();
  return internal::BaseFault(tree, std::string(base.status().message()));
}

absl::StatusOr<std::shared_ptr<const Archetype>> LoadArchetype(const std::string& file,
                                                               const FileLimits& limits,
                                                               const BaseFinder& find_base) {
  if (find_base) {
    ASSIGN_OR_RETURN(const std::string bytes, internal::ReadFile(file, limits));
    return ParseArchetypeYaml(bytes, file, limits, find_base);
  }
  ArchetypeFileSet set(limits);
  ArchetypeFileSet::File& added = set.Add(file);
  YamlTree tree(file, limits);
  RETURN_IF_ERROR(set.Resolve(added, tree));
  return added.archetype;
}

absl::StatusOr<std::shared_ptr<const Archetype>> RebaseArchetype(const Archetype& child,
                                                                 const Archetype& base) {
  // The text kept to its file's limits, which are unknown here. It has no aliases, unless it is
  // forged, and so has no more nodes than bytes.
  const std::string& text = child.spec().overrides;
  const size_t size = std::min(text.size() + 1, kHighestFileLimits.nodes);
  YamlTree tree("", {.bytes = std::max(size, FileLimits().bytes), .nodes = size});
  RETURN_IF_ERROR(tree.Parse(text));
  const internal::YamlEntry name = internal::Field(tree.root(), "name");
  if (internal::ReadBaseName(tree).value_or("") != base.name() || !IsGiven(name) ||
      name.value->text != child.name()) {
    return absl::InvalidArgumentError("its overrides do not give its own name and its base's");
  }
  return internal::ResolveArchetype(tree, &base);
}

absl::StatusOr<std::vector<std::shared_ptr<const Archetype>>> LoadArchetypes(
    const std::string& path, const FileLimits& limits) {
  std::vector<std::shared_ptr<const Archetype>> archetypes;
  for (const absl::StatusOr<CheckedArchetype>& checked : CheckArchetypes(path, limits)) {
    if (!checked.ok()) return checked.status();
    archetypes.push_back(checked->archetype);
  }
  return archetypes;
}

std::vector<absl::StatusOr<CheckedArchetype>> CheckArchetypes(const std::string& path,
                                                              const FileLimits& limits) {
  return CheckArchetypes({&path, 1}, limits);
}

std::vector<absl::StatusOr<CheckedArchetype>> CheckArchetypes(std::span<const std::string> paths,
                                                              const FileLimits& limits) {
  ArchetypeFileSet set(limits);
  std::vector<absl::StatusOr<std::vector<std::string>>> listings;
  for (const std::string& path : paths) {
    const auto& files = listings.emplace_back(internal::ListFiles(path));
    if (!files.ok()) continue;
    for (const std::string& file : *files) set.Add(file);
  }
  std::vector<absl::StatusOr<CheckedArchetype>> results;
  for (const auto& files : listings) {
    if (!files.ok()) {
      results.emplace_back(files.status());
      continue;
    }
    std::map<std::string, std::string> files_by_name;
    for (const std::string& file : *files)
      results.push_back(CheckFile(set, set.Add(file), limits, files_by_name));
  }
  return results;
}

}  // namespace mhics
