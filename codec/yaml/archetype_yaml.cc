#include "mhics/codec/archetype_yaml.h"

#include <map>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/codec/yaml/archetype_reader.h"
#include "mhics/codec/yaml/archetype_warnings.h"
#include "mhics/codec/yaml/yaml_files.h"
#include "mhics/codec/yaml/yaml_reader.h"
#include "mhics/codec/yaml_tree.h"

namespace mhics {
namespace {

using internal::ListFiles;
using internal::ReadFile;
using internal::YamlTree;

constexpr size_t kMostWarnings = 100;

absl::StatusOr<std::shared_ptr<const Archetype>> Parse(std::string_view text, YamlTree& tree) {
  RETURN_IF_ERROR(tree.Parse(text));
  ASSIGN_OR_RETURN(ArchetypeSpec spec, internal::ReadArchetypeSpec(tree));
  absl::StatusOr<std::shared_ptr<const Archetype>> archetype = Archetype::Create(std::move(spec));
  if (archetype.ok()) return archetype;
  return tree.Fault(tree.root().offset, Printable(std::string(archetype.status().message())));
}

// `files_by_name` holds the archetypes already read from the same folder, and gains this one.
absl::StatusOr<CheckedArchetype> CheckFile(const std::string& file, const FileLimits& limits,
                                           std::map<std::string, std::string>& files_by_name) {
  ASSIGN_OR_RETURN(const std::string bytes, ReadFile(file, limits));
  YamlTree tree(file, limits);
  ASSIGN_OR_RETURN(std::shared_ptr<const Archetype> archetype, Parse(bytes, tree));
  CheckedArchetype checked{.file = file, .archetype = std::move(archetype)};
  const auto [first, added] = files_by_name.emplace(checked.archetype->name(), file);
  if (!added) {
    return tree.Fault(internal::Field(tree.root(), "name").value->offset,
                      absl::StrCat("the archetype ", Quoted(first->first), " is also defined in ",
                                   Printable(first->second)));
  }
  const std::vector<ArchetypeWarning> warnings = FindArchetypeWarnings(*checked.archetype);
  for (size_t i = 0; i < warnings.size() && i <= kMostWarnings; ++i) {
    checked.warnings.push_back(
        absl::StrCat(tree.Place(internal::SubjectOffset(tree, warnings[i])), ": warning: ",
                     i < kMostWarnings
                         ? warnings[i].message
                         : absl::StrCat(warnings.size() - i, " more, of which the first is here")));
  }
  if (const auto note = FindPerceptionsLeftToDiscovery(*checked.archetype)) {
    checked.notes.push_back(tree.Place(internal::SubjectOffset(tree, *note)) +
                            ": note: " + note->message);
  }
  return checked;
}

}  // namespace

absl::StatusOr<std::shared_ptr<const Archetype>> ParseArchetypeYaml(std::string_view text,
                                                                    std::string_view source,
                                                                    const FileLimits& limits) {
  YamlTree tree(source, limits);
  return Parse(text, tree);
}

absl::StatusOr<std::shared_ptr<const Archetype>> LoadArchetype(const std::string& file,
                                                               const FileLimits& limits) {
  ASSIGN_OR_RETURN(const std::string bytes, ReadFile(file, limits));
  return ParseArchetypeYaml(bytes, file, limits);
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
  const absl::StatusOr<std::vector<std::string>> files = ListFiles(path);
  if (!files.ok()) return {files.status()};
  std::vector<absl::StatusOr<CheckedArchetype>> results;
  std::map<std::string, std::string> files_by_name;
  for (const std::string& file : *files) results.push_back(CheckFile(file, limits, files_by_name));
  return results;
}

}  // namespace mhics
