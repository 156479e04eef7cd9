#include "mhics/codec/test_file.h"

#include <filesystem>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "mhics/codec/archetype_yaml.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/codec/yaml/test_case_reader.h"
#include "mhics/codec/yaml/yaml_files.h"
#include "mhics/codec/yaml/yaml_reader.h"

namespace mhics {
namespace internal {
namespace {

absl::StatusOr<std::shared_ptr<const Archetype>> LoadTested(const YamlTree& tree,
                                                            const std::string& file,
                                                            const FileLimits& limits) {
  YamlReader in(tree);
  const YamlNode& root = tree.root();
  if (root.kind != YamlNode::Kind::kMap) {
    in.Fail(root, "a test file is a map with the keys archetype and cases");
  } else if (IsGiven(Field(root, "name")) && !IsGiven(Field(root, "cases"))) {
    in.Fail(root, "this looks like an archetype; a test file has the keys archetype and cases");
  }
  in.AllowKeys(KeyOf({&root}), {"archetype", "cases"});
  const YamlEntry named = in.Require(root, "archetype", "a test file");
  if (in.ok() && named.value->text.empty()) in.Expected(named, "the path of an archetype's file");
  RETURN_IF_ERROR(in.status());

  const std::string path = std::filesystem::path(file).parent_path() / named.value->text;
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) {
    return tree.Fault(named.value->offset,
                      absl::StrCat("there is no file ", Quoted(path),
                                   "; give the archetype's path from the test file's folder"));
  }
  return LoadArchetype(path, limits);
}

absl::StatusOr<TestFile> LoadTestFile(const std::string& file,
                                      const std::shared_ptr<const Archetype>& trained,
                                      const FileLimits& limits) {
  ASSIGN_OR_RETURN(const std::string bytes, ReadFile(file, limits));
  YamlTree tree(file, limits);
  RETURN_IF_ERROR(tree.Parse(bytes));
  TestFile test = {.file = file};
  ASSIGN_OR_RETURN(test.archetype, LoadTested(tree, file, limits));
  if (trained != nullptr) {
    if (trained->name() != test.archetype->name()) return test;
    test.archetype = trained;
  }
  ASSIGN_OR_RETURN(test.cases, ReadTestCases(tree, *test.archetype));
  return test;
}

}  // namespace
}  // namespace internal

std::vector<absl::StatusOr<TestFile>> LoadTestFiles(const std::string& path,
                                                    const std::shared_ptr<const Archetype>& trained,
                                                    const FileLimits& limits) {
  const absl::StatusOr<std::vector<std::string>> files = internal::ListFiles(path);
  if (!files.ok()) return {files.status()};
  std::vector<absl::StatusOr<TestFile>> tests;
  for (const std::string& file : *files) {
    tests.push_back(internal::LoadTestFile(file, trained, limits));
  }
  return tests;
}

}  // namespace mhics
