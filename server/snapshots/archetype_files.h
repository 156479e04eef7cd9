#ifndef MHICS_SERVER_SNAPSHOTS_ARCHETYPE_FILES_H_
#define MHICS_SERVER_SNAPSHOTS_ARCHETYPE_FILES_H_

#include "absl/status/status.h"
#include "mhics/server/host/host.h"
#include "mhics/server/snapshots/snapshots.h"
#include "mhics/storage/store.h"

namespace mhics {

// Publishes the changed ones among the `files` with which `host` was opened, before it serves, and
// brings every child up to date with its base. If one lacks consent, none is published. A file that
// a later version has overtaken is left out, and the log names those, and the archetypes that have
// lost their file.
//
// `local` is the server's own store. A node keeps there which files it last started with.
// kAborted if another node has published meanwhile; call it again.
absl::Status PublishFiles(Host& host, Snapshots& snapshots, Store& local, Catalog::Archetypes files,
                          bool discard_learning);

}  // namespace mhics

#endif  // MHICS_SERVER_SNAPSHOTS_ARCHETYPE_FILES_H_
