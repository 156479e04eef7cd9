#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "mhics/capi/mhics.h"
#include "mhics/client/capi/objects.h"
#include "mhics/codec/archetype_yaml.h"
#include "mhics/codec/text.h"

namespace mhics::capi {
namespace {

absl::Status AddAll(mhics_archetypes& archetypes,
                    const std::vector<std::shared_ptr<const Archetype>>& more) {
  for (const std::shared_ptr<const Archetype>& added : more) {
    const auto same_name = [&](const auto& held) { return held->name() == added->name(); };
    if (std::ranges::any_of(archetypes.all, same_name)) {
      return absl::AlreadyExistsError("the set already has an archetype called " +
                                      Quoted(added->name()));
    }
  }
  archetypes.all.insert(archetypes.all.end(), more.begin(), more.end());
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<const Archetype>> FindBase(const mhics_archetypes& archetypes,
                                                          const std::string& name) {
  const auto found = std::ranges::find(archetypes.all, name, &Archetype::name);
  if (found != archetypes.all.end()) return *found;
  return absl::InvalidArgumentError("the base " + Quoted(name) +
                                    " is not in the set; add it first");
}

}  // namespace
}  // namespace mhics::capi

using mhics::capi::AddAll;
using mhics::capi::FindBase;
using mhics::capi::Guarded;
using mhics::capi::Text;

mhics_archetypes* mhics_archetypes_new() { return mhics::capi::New<mhics_archetypes>(); }
void mhics_archetypes_free(mhics_archetypes* archetypes) { delete archetypes; }

mhics_code mhics_archetypes_load(mhics_archetypes* archetypes, const char* path) {
  MHICS_REQUIRE(archetypes);
  MHICS_REQUIRE(path);
  return Guarded([&] {
    const auto loaded = mhics::LoadArchetypes(path);
    return loaded.ok() ? AddAll(*archetypes, *loaded) : loaded.status();
  });
}

mhics_code mhics_archetypes_parse(mhics_archetypes* archetypes, const void* yaml, uint64_t size,
                                  const char* source) {
  MHICS_REQUIRE(archetypes);
  MHICS_REQUIRE(yaml);
  return Guarded([&] {
    const auto parsed = mhics::ParseArchetypeYaml(
        {static_cast<const char*>(yaml), size}, Text(source).empty() ? "archetype" : source, {},
        [&](const std::string& name) { return FindBase(*archetypes, name); });
    return parsed.ok() ? AddAll(*archetypes, {*parsed}) : parsed.status();
  });
}
