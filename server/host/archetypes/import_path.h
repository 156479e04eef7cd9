#ifndef MHICS_SERVER_HOST_ARCHETYPES_IMPORT_PATH_H_
#define MHICS_SERVER_HOST_ARCHETYPES_IMPORT_PATH_H_

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "mhics/engine/migration.h"
#include "mhics/server/host/archetypes/catalog.h"

namespace mhics {

struct EncodedBrain {
  std::string id;
  uint64_t archetype_version = 0;  // Of the host's catalog; not always the latest of its name.
  std::string state;               // For DecodeBrain.
};

// Carries brains from an archetype version of another server to one of this catalog, by name.
// Immutable, and usable from any thread.
class ImportPath {
 public:
  // `history` is the other server's versions of one archetype, oldest first, beginning with the
  // brains' own. They follow it until they reach a version that the catalog has too; if there is
  // none, they go from its last to the catalog's latest. kNotFound if the catalog lacks the name:
  // call Catalog::Register first.
  static absl::StatusOr<ImportPath> Plan(const Catalog& catalog,
                                         std::span<const std::shared_ptr<const Archetype>> history);

  // As Migration::losses, over the steps that are not in the catalog.
  std::vector<std::string> losses() const;

  // kDataLoss if `state` is no sound brain of the first version of the history.
  absl::StatusOr<EncodedBrain> Convert(std::string id, std::string_view state) const;

 private:
  ImportPath() = default;

  std::shared_ptr<const Archetype> from_;
  std::vector<Migration> steps_;
  uint64_t to_ = 0;  // The catalog's version that it ends at.
};

}  // namespace mhics

#endif  // MHICS_SERVER_HOST_ARCHETYPES_IMPORT_PATH_H_
