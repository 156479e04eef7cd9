#include "settings.h"

#include <filesystem>
#include <fstream>
#include <iomanip>
#include <sstream>
#include <stdexcept>
#include <string_view>

namespace crossfire {
namespace {

std::vector<std::string> Words(const std::string& line) {
  std::vector<std::string> words;
  std::istringstream text(line);
  for (std::string word; text >> std::quoted(word) && !word.starts_with('#');) {
    words.push_back(word);
  }
  return words;
}

// Gives what is wrong with the line, or nothing.
std::string Apply(const std::vector<std::string>& words, Settings& settings) {
  const std::string& key = words[0];
  if (key == "map") {
    if (words.size() < 3 || !words[1].starts_with('/')) return "expected: map /PATH SPECIES...";
    settings.species_by_map[words[1]].insert(words.begin() + 2, words.end());
    return "";
  }
  if (key != "server" && key != "archetype" && key != "world" && key != "lockstep") {
    return "unknown setting \"" + key + "\"; there are server, archetype, map, world and lockstep";
  }
  if (words.size() != 2) return key + " takes one value; put one with spaces in double quotes";
  const std::string& value = words[1];
  if (key == "server") settings.servers.push_back(value);
  if (key == "archetype") settings.archetype = value;
  if (key == "world") settings.world = value;
  if (key == "lockstep") {
    if (value != "on" && value != "off") return "lockstep is on or off";
    settings.lockstep = value == "on";
  }
  return "";
}

}  // namespace

Settings ReadSettings(const std::string& path) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  std::ifstream file(path);
  if (!file) throw std::runtime_error("cannot read " + path);
  Settings settings;
  int number = 0;
  for (std::string line; std::getline(file, line);) {
    if (++number == 1 && line.starts_with(kByteOrderMark)) line.erase(0, kByteOrderMark.size());
    if (line.find('\0') != std::string::npos) throw std::runtime_error(path + " is not in UTF-8");
    const std::vector<std::string> words = Words(line);
    const std::string fault = words.empty() ? "" : Apply(words, settings);
    if (fault.empty()) continue;
    throw std::runtime_error((path + ":" + std::to_string(number) + ": ").append(fault));
  }
  if (settings.servers.empty() || settings.archetype.empty() || settings.species_by_map.empty()) {
    throw std::runtime_error(path + " needs a server, an archetype and a map");
  }
  settings.archetype = std::filesystem::path(path).parent_path() / settings.archetype;
  return settings;
}

}  // namespace crossfire
