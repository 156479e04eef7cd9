// Reads the parts of an archetype that name perceptions: conditions, `pick` and `sets`.

#ifndef MHICS_CODEC_YAML_CONDITION_READER_H_
#define MHICS_CODEC_YAML_CONDITION_READER_H_

#include <optional>
#include <vector>

#include "mhics/codec/yaml/yaml_reader.h"
#include "mhics/engine/archetype_spec.h"

namespace mhics::internal {

// Appends to the spec's perceptions the thresholds and picks that it meets, each once. For one
// thread.
class ConditionReader {
 public:
  // `spec` has all its declared perceptions, and knows which actions take a target.
  ConditionReader(YamlReader& in, ArchetypeSpec& spec);

  Conditions Read(YamlEntry map, const ActionSpec& action);
  // Adds a rule's `pick`, if it is given, to its conditions.
  void ReadPick(YamlEntry pick, RuleSpec& rule);
  std::vector<Assignment> ReadSets(YamlEntry map);

 private:
  // What a condition may say about one perception.
  struct Key {
    bool on_target = false;
    int index = 0;
    NameList values;
  };

  std::vector<PerceptionSpec>& ListOf(const Key& key);
  // Null after a fault.
  const Key* Lookup(YamlEntry name, const ActionSpec& action);
  void ReadTest(YamlEntry entry, const Key& key, Conditions& conditions);
  void ReadComparison(YamlEntry bound, int side, const Key& key, Conditions& conditions);
  std::vector<int> ReadValues(YamlEntry entry, const Key& key, bool negated);
  std::optional<int> ReadValue(YamlEntry entry, const Key& key);
  // The position of a derived perception.
  int Derive(const PerceptionSpec& derived, const Key& key, const YamlNode& place);

  YamlReader& in_;
  ArchetypeSpec& spec_;
  NameList names_;         // "place", "target.hostile"
  std::vector<Key> keys_;  // One for each of names_.
};

}  // namespace mhics::internal

#endif  // MHICS_CODEC_YAML_CONDITION_READER_H_
