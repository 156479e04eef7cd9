#include "mhics/codec/yaml/archetype_file_set.h"

#include <algorithm>
#include <system_error>
#include <utility>

#include "absl/strings/str_cat.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/codec/yaml/archetype_merge.h"
#include "mhics/codec/yaml/yaml_files.h"
#include "mhics/codec/yaml/yaml_reader.h"

namespace mhics::internal {
namespace {

namespace fs = std::filesystem;

fs::path FolderOf(const std::string& file) {
  const fs::path folder = fs::path(file).parent_path();
  return folder.empty() ? "." : folder;
}

}  // namespace

ArchetypeFileSet::File& ArchetypeFileSet::Add(const std::string& path) {
  std::error_code error;
  fs::path folder = fs::canonical(FolderOf(path), error);
  if (error) folder = FolderOf(path);
  File*& file = by_path_[folder / fs::path(path).filename()];
  if (file == nullptr) {
    file = &files_.emplace_back(File{.path = path,
                                     .folder = std::move(folder),
                                     .added = listed_.empty(),
                                     .bytes = ReadFile(path, limits_)});
  }
  return *file;
}

void ArchetypeFileSet::AddRestOfFolder(const File& file) {
  if (!listed_.insert(file.folder).second) return;
  const auto paths = ListFiles(FolderOf(file.path).string());
  if (!paths.ok()) return;
  for (const std::string& path : *paths) {
    // Nobody asked for these, so none may be a pipe that blocks.
    if (std::error_code error; fs::is_regular_file(path, error)) Add(path);
  }
}

absl::StatusOr<ArchetypeFileSet::File*> ArchetypeFileSet::FindBase(const File& child,
                                                                   const std::string& name) {
  const auto find = [&](bool same_folder, bool added) {
    for (; named_ < files_.size(); ++named_) {
      File& file = files_[named_];
      YamlTree tree(file.path, limits_);
      if (!file.bytes.ok() || !tree.Parse(*file.bytes).ok()) continue;
      if (const YamlEntry own = Field(tree.root(), "name"); IsGiven(own))
        file.name = own.value->text;
    }
    std::vector<File*> found;
    for (File& file : files_) {
      if (file.name == name && (file.folder == child.folder) == same_folder && file.added == added)
        found.push_back(&file);
    }
    return found;
  };
  std::vector<File*> found = find(/*same_folder=*/true, /*added=*/true);
  if (found.empty()) found = find(/*same_folder=*/false, /*added=*/true);
  if (found.empty()) {
    AddRestOfFolder(child);
    found = find(/*same_folder=*/true, /*added=*/false);
  }
  if (found.size() == 1) return found.front();
  if (found.size() > 1) {
    return absl::InvalidArgumentError(
        absl::StrCat("the base ", Quoted(name), " is defined in both ", Printable(found[0]->path),
                     " and ", Printable(found[1]->path)));
  }
  std::vector<std::string> names;
  const File* unreadable = nullptr;
  for (const File& file : files_) {
    if (&file == &child || (!file.added && file.folder != child.folder)) continue;
    if (!file.name.empty()) names.push_back(file.name);
    if (file.name.empty() && unreadable == nullptr) unreadable = &file;
  }
  std::string message =
      names.empty() ? "unknown base " + Quoted(name) : UnknownName("base", name, names);
  if (!message.ends_with('?')) message += "; no archetype of this folder has that `name`.";
  if (unreadable != nullptr) {
    absl::StrAppend(&message, " No name could be read from ", Printable(unreadable->path), ".");
  }
  return absl::InvalidArgumentError(message);
}

absl::StatusOr<ArchetypeFileSet::File*> ArchetypeFileSet::ParseAndFindBase(const File& file,
                                                                           YamlTree& tree) {
  RETURN_IF_ERROR(file.bytes.status());
  RETURN_IF_ERROR(tree.Parse(*file.bytes));
  ASSIGN_OR_RETURN(const std::string name, ReadBaseName(tree));
  if (name.empty()) return nullptr;
  absl::StatusOr<File*> base = FindBase(file, name);
  if (base.ok()) return base;
  return BaseFault(tree, std::string(base.status().message()));
}

absl::Status ArchetypeFileSet::Resolve(File& file, YamlTree& tree) {
  const absl::StatusOr<File*> base = ParseAndFindBase(file, tree);
  if (!base.ok()) return base.status();
  if (*base != nullptr) ResolveBases(**base);
  return Finish(file, *base, tree);
}

// Without recursion, and with one tree at a time, as a chain may be as long as its folder.
void ArchetypeFileSet::ResolveBases(File& first) {
  const auto pending = [](const File* file) {
    return file != nullptr && file->archetype.ok() && *file->archetype == nullptr;
  };
  std::vector<File*> chain;
  for (File* file = &first; pending(file); file = file->base) {
    YamlTree tree(file->path, limits_);
    const absl::StatusOr<File*> base = ParseAndFindBase(*file, tree);
    if (!base.ok()) {
      file->archetype = base.status();
      break;
    }
    file->base = *base;
    chain.push_back(file);
    const auto again = std::ranges::find(chain, *base);
    if (again == chain.end()) continue;
    std::string cycle = Quoted(file->name);
    for (auto at = again; at != chain.end(); ++at) cycle += " -> " + Quoted((*at)->name);
    file->archetype = BaseFault(tree, "these archetypes extend each other in a cycle: " + cycle);
    chain.pop_back();
    break;
  }
  for (; !chain.empty(); chain.pop_back()) {
    File& file = *chain.back();
    YamlTree tree(file.path, limits_);
    tree.Parse(*file.bytes).IgnoreError();  // It has been parsed above.
    Finish(file, file.base, tree).IgnoreError();
  }
}

absl::Status ArchetypeFileSet::Finish(File& file, File* base, YamlTree& tree) {
  file.base = base;
  if (base == nullptr || base->archetype.ok()) {
    file.archetype = ResolveArchetype(tree, base == nullptr ? nullptr : base->archetype->get());
    return file.archetype.status();
  }
  // The first fault is passed down as it is, so that a long chain does not make a long message.
  file.archetype = base->archetype.status();
  const absl::Status own = BaseFault(tree, "");
  const std::string cause(base->archetype.status().message());
  if (cause.starts_with(std::string(own.message()))) return file.archetype.status();
  return BaseFault(tree, absl::StrCat("the base ", Quoted(base->name), " has a fault: ", cause));
}

}  // namespace mhics::internal
