// What the C API's handles point to, and how its functions keep exceptions in.

#ifndef MHICS_CLIENT_CAPI_OBJECTS_H_
#define MHICS_CLIENT_CAPI_OBJECTS_H_

#include <cstddef>
#include <exception>
#include <forward_list>
#include <memory>
#include <new>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "mhics/capi/mhics.h"
#include "mhics/client/capi/warnings.h"
#include "mhics/client/client.h"

// NOLINTBEGIN(readability-identifier-naming): mhics.h names these.

struct mhics_archetypes {
  std::vector<std::shared_ptr<const mhics::Archetype>> all;
};

struct mhics_options {
  mhics::ClientOptions options;
  bool keep_warnings = false;
};

struct mhics_frame {
  mhics::Frame frame;
  bool incomplete = false;  // Memory ran out since it was begun.
};

// A Reply, and a copy of it in C's types.
struct mhics_reply {
  // Makes the copy. If memory runs out, that is the copy's error, and it has no NPCs.
  void Translate() noexcept;
  // Leaves no NPCs. `text` must outlive the reply.
  void Refuse(mhics_code refusal, const char* text) noexcept;

  struct Npc {
    mhics_npc shown;
    size_t first_stopped;  // In `actions`. Those that it runs follow.
  };

  mhics::Reply reply;
  mhics_code code = MHICS_OK;
  const char* error = "";
  mhics_code local_code = MHICS_OK;
  const char* local_cause = "";
  std::vector<Npc> npcs;
  std::vector<mhics_action> actions;
  std::vector<const char*> resources;
  std::forward_list<std::string> messages;
};

struct mhics_client {
  std::unique_ptr<mhics::capi::Warnings> warnings;  // The client's threads add to it.
  mhics::Client client;
  std::string explanation;
  std::string warning;
};

// NOLINTEND(readability-identifier-naming)

namespace mhics::capi {

inline constexpr const char* kOutOfMemory = "out of memory";

inline std::string_view Text(const char* text) { return text == nullptr ? "" : text; }

// Keeps `message` for mhics_last_error, and returns `code`.
mhics_code Fail(mhics_code code, std::string_view message) noexcept;

// "FUNCTION: ARGUMENT is NULL".
mhics_code FailForNull(const char* function, const char* argument) noexcept;

// Runs `call`, which returns an absl::Status.
template <typename Call>
mhics_code Guarded(const Call& call) noexcept {
  try {
    const absl::Status status = call();
    if (status.ok()) return MHICS_OK;
    return Fail(status.raw_code(), {status.message().data(), status.message().size()});
  } catch (const std::bad_alloc&) {
    return Fail(MHICS_RESOURCE_EXHAUSTED, kOutOfMemory);
  } catch (const std::exception& error) {
    return Fail(MHICS_INTERNAL, error.what());
  } catch (...) {
    return Fail(MHICS_INTERNAL, "an unknown exception");
  }
}

template <typename Object>
Object* New() noexcept {
  try {
    return new Object();
  } catch (...) {
    Fail(MHICS_RESOURCE_EXHAUSTED, kOutOfMemory);
    return nullptr;
  }
}

}  // namespace mhics::capi

// For a function that returns a mhics_code.
#define MHICS_REQUIRE(argument) \
  if ((argument) == nullptr) return mhics::capi::FailForNull(__func__, #argument)

#endif  // MHICS_CLIENT_CAPI_OBJECTS_H_
