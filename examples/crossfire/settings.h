#ifndef CROSSFIRE_SETTINGS_H_
#define CROSSFIRE_SETTINGS_H_

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace crossfire {

// docs/crossfire.md describes the file.
struct Settings {
  std::vector<std::string> servers;
  std::string archetype;
  std::string world = "crossfire";
  std::map<std::string, std::set<std::string, std::less<>>> species_by_map;
  bool lockstep = false;
};

// Throws std::runtime_error, with the file and the line.
Settings ReadSettings(const std::string& path);

}  // namespace crossfire

#endif  // CROSSFIRE_SETTINGS_H_
