// The input is an archetype file.

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <iterator>

#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "mhics/codec/archetype_proto.h"
#include "mhics/codec/archetype_yaml.h"
#include "mhics/codec/text.h"
#include "mhics/codec/yaml/archetype_warnings.h"
#include "mhics/tests/fuzz/game.h"
#include "mhics/tests/fuzz/target.h"

namespace mhics::fuzz {
namespace {

std::string Contents(const std::filesystem::path& file) {
  std::ifstream stream(file, std::ios::binary);
  return {std::istreambuf_iterator<char>(stream), {}};
}

std::vector<std::string> ArchetypeSeeds() {
  std::vector<std::string> seeds;
  for (const auto& file : std::filesystem::recursive_directory_iterator("archetypes")) {
    if (file.path().extension() == ".yaml") seeds.push_back(Contents(file));
  }
  std::ranges::sort(seeds);
  seeds.push_back(Contents("tests/client/boss/ogre.yaml"));
  const std::string manual = Contents("docs/archetypes.md");
  const size_t example = manual.find('\n', manual.find("```yaml"));
  seeds.push_back(manual.substr(example, manual.find("```", example) - example));

  ArchetypeSpec spec = SampleArchetypes().at(1)->spec();
  spec.name = "村人 \"é\"";
  spec.learning = {.learner = Learner::kPaper,
                   .mode = Mode::kTune,
                   .exploration = 2,
                   .horizon = 3,
                   .max_gap = 40,
                   .max_rules = 10,
                   .control_group = 0.25,
                   .paper = {.learning_rate = 1, .eval_rate = 0, .initial_eval = 1, .noise = 9}};
  spec.motivations.at(0).rules.push_back(
      {.strength = -1, .origin = Origin::kDiscovered, .fallback = true});
  seeds.push_back(ArchetypeToYaml(spec));
  std::string utf16 = "\xff\xfe";
  for (const char c : ArchetypeToYaml(SampleArchetypes().at(0)->spec())) utf16 += {c, '\0'};
  seeds.push_back(utf16);
  return seeds;
}

void MutateArchetype(std::string& text, Mutator& mutator) {
  constexpr std::array kWords = {
      "null",     "~",     "no", "1e6",  "1e-320",  "0",      "-0",     "0,5",    "1 000",
      "0x1F",     "[]",    "{}", "&a",   "*a",      "<<",     "!!str",  "? ",     "|\n   ",
      ">",        "---\n", "''", "\"\"", "e\u0301", "\u0301", "\u3000", "\ufeff", "\"\\u0301\\0\"",
      "{not: []}"};
  constexpr const char* kBreaks = " \n,:[]{}";
  const auto word_at = [&](size_t at) {
    const size_t begin = text.find_last_of(kBreaks, at) + 1;
    return std::pair(begin, std::min(text.find_first_of(kBreaks, begin), text.size()) - begin);
  };
  if (text.empty() || mutator.OneIn(2)) return mutator.MutateBytes(text);
  const auto [begin, size] = word_at(mutator.Below(text.size()));
  const auto [other, other_size] = word_at(mutator.Below(text.size()));
  const std::string word = mutator.OneIn(2) ? std::string(kWords[mutator.Below(kWords.size())])
                                            : text.substr(other, other_size);
  if (size > 2 && mutator.OneIn(3)) {
    // A name stays valid only if it changes everywhere.
    std::string renamed = word;
    if (mutator.OneIn(2)) mutator.MutateBytes(renamed);
    text = absl::StrReplaceAll(text, {{text.substr(begin, size), renamed}});
  } else {
    text.replace(begin, size, word);
  }
}

void RequirePlacedFault(const absl::Status& status, std::string_view text) {
  const std::string message(status.message());
  const std::vector<std::string> parts = absl::StrSplit(message, absl::MaxSplits(':', 3));
  int line = 0;
  int column = 0;
  Require(absl::IsInvalidArgument(status) && parts.size() == 4 &&
              absl::SimpleAtoi(parts[1], &line) && absl::SimpleAtoi(parts[2], &column) &&
              line >= 1 && column >= 1 &&
              line <= 1 + std::ranges::count(text, '\n') + std::ranges::count(text, '\r'),
          "a fault has a place in the file");
  Require(Printable(message) == message, "a fault is one printable line");
}

bool RunArchetype(std::string_view text) {
  const auto read = ParseArchetypeYaml(text, "file", {.nodes = 20'000});
  if (!read.ok()) {
    RequirePlacedFault(read.status(), text);
    return false;
  }
  const ArchetypeSpec& spec = (*read)->spec();
  const auto same = [&](const auto& again, const char* promise) {
    Require(Require(again, promise)->spec() == spec, promise);
  };
  same(ParseArchetypeYaml(ArchetypeToYaml(spec), "file"), "an archetype reads back from YAML");
  same(ArchetypeFromProto(ArchetypeToProto(**read)),
       "an archetype reads back from its stored form");
  const std::string decoded = Require(DecodeText(text, "file"), "an archetype is text");
  same(ParseArchetypeYaml("\ufeff" + absl::StrReplaceAll(decoded, {{"\n", "\r\n"}}), "file"),
       "a file reads the same as Windows saves it");
  for (const ArchetypeWarning& warning : FindArchetypeWarnings(**read)) {
    Require(Printable(warning.message) == warning.message, "a warning is one printable line");
  }
  RequireSoundBrain(Brain(*read, /*seed=*/1, "npc"), /*frames=*/6);
  return true;
}

}  // namespace

Target ArchetypeTarget() { return {"archetype", ArchetypeSeeds, MutateArchetype, RunArchetype}; }

}  // namespace mhics::fuzz
