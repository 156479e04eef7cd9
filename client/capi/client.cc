#include "mhics/client/client.h"

#include <google/protobuf/util/json_util.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mhics/capi/mhics.h"
#include "mhics/client/capi/objects.h"
#include "mhics/codec/util/json_options.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/v1/explanation.pb.h"

namespace {

using mhics::Client;
using mhics::capi::Guarded;
using mhics::capi::Text;

constexpr const char* kIncompleteFrame = "memory ran out while the frame was built; begin it again";

// `make` takes ClientOptions, and gives an absl::StatusOr<Client>.
template <typename Make>
mhics_code HandOut(const mhics_options* given, mhics_client** client, const Make& make) {
  return Guarded([&] {
    auto warnings = std::make_unique<mhics::capi::Warnings>();
    mhics::ClientOptions options = given == nullptr ? mhics::ClientOptions() : given->options;
    if (given != nullptr && given->keep_warnings) {
      options.log = [kept = warnings.get()](std::string_view line) { kept->Add(line); };
    }
    absl::StatusOr<Client> made = make(options);
    if (!made.ok()) return made.status();
    *client = new mhics_client{.warnings = std::move(warnings), .client = *std::move(made)};
    return absl::OkStatus();
  });
}

}  // namespace

const char* mhics_version() { return MHICS_VERSION; }

mhics_code mhics_client_start(const mhics_archetypes* archetypes, const char* const* addresses,
                              int32_t address_count, const mhics_options* options,
                              mhics_client** client) {
  MHICS_REQUIRE(client);
  *client = nullptr;
  MHICS_REQUIRE(archetypes);
  MHICS_REQUIRE(addresses);
  return HandOut(options, client, [&](const mhics::ClientOptions& chosen) {
    std::vector<std::string> copies(std::max(address_count, 0));
    for (int32_t i = 0; i < address_count; ++i) copies[i] = Text(addresses[i]);
    return Client::Start(archetypes->all, std::move(copies), chosen);
  });
}

mhics_code mhics_client_connect(const char* address, const mhics_options* options,
                                mhics_client** client) {
  MHICS_REQUIRE(client);
  *client = nullptr;
  MHICS_REQUIRE(address);
  return HandOut(options, client, [&](const mhics::ClientOptions& chosen) {
    return Client::Connect(address, chosen);
  });
}

mhics_code mhics_client_in_process(const mhics_archetypes* archetypes, const mhics_options* options,
                                   mhics_client** client) {
  MHICS_REQUIRE(client);
  *client = nullptr;
  MHICS_REQUIRE(archetypes);
  return HandOut(options, client, [&](const mhics::ClientOptions& chosen) {
    return Client::InProcess(archetypes->all, chosen);
  });
}

void mhics_client_free(mhics_client* client) { delete client; }

mhics_code mhics_client_submit(mhics_client* client, mhics_frame* frame) {
  MHICS_REQUIRE(client);
  MHICS_REQUIRE(frame);
  if (frame->incomplete) return mhics::capi::Fail(MHICS_FAILED_PRECONDITION, kIncompleteFrame);
  return Guarded([&] { return client->client.Submit(frame->frame); });
}

int32_t mhics_client_poll(mhics_client* client, mhics_reply* reply) {
  if (client == nullptr || reply == nullptr) {
    mhics::capi::FailForNull(__func__, client == nullptr ? "client" : "reply");
    return 0;
  }
  bool arrived = false;
  Guarded([&] {
    arrived = client->client.Poll(reply->reply);
    return absl::OkStatus();
  });
  if (arrived) reply->Translate();
  return arrived;
}

mhics_code mhics_client_detach(mhics_client* client, const char* id) {
  MHICS_REQUIRE(client);
  MHICS_REQUIRE(id);
  return Guarded([&] {
    client->client.Detach(id);
    return absl::OkStatus();
  });
}

const char* mhics_client_next_warning(mhics_client* client) {
  if (client == nullptr) return "";
  client->warning = client->warnings->Take();
  return client->warning.c_str();
}

mhics_code mhics_client_decide(mhics_client* client, const mhics_frame* frame, mhics_reply* reply) {
  MHICS_REQUIRE(reply);
  // Whatever goes wrong, the last frame's actions must not be taken for this one's.
  reply->Refuse(MHICS_FAILED_PRECONDITION, "no frame was decided; see mhics_last_error");
  MHICS_REQUIRE(client);
  MHICS_REQUIRE(frame);
  if (frame->incomplete) return mhics::capi::Fail(MHICS_FAILED_PRECONDITION, kIncompleteFrame);
  return Guarded([&] {
    client->client.Decide(frame->frame, reply->reply).IgnoreError();  // It is the reply's too.
    reply->Translate();
    return absl::Status(static_cast<absl::StatusCode>(reply->code), reply->error);
  });
}

mhics_code mhics_client_explain(mhics_client* client, const char* id, const char** json) {
  MHICS_REQUIRE(json);
  *json = "";
  MHICS_REQUIRE(client);
  MHICS_REQUIRE(id);
  return Guarded([&] {
    mhics::v1::Explanation explanation;
    RETURN_IF_ERROR(client->client.Explain(id, explanation));
    google::protobuf::util::JsonPrintOptions format;
    format.preserve_proto_field_names = true;
    mhics::PrintDefaultValues(format);
    client->explanation.clear();
    const auto printed =
        google::protobuf::util::MessageToJsonString(explanation, &client->explanation, format);
    if (!printed.ok()) return absl::InternalError(printed.ToString());
    *json = client->explanation.c_str();
    return absl::OkStatus();
  });
}

mhics_code mhics_client_flush(mhics_client* client) {
  MHICS_REQUIRE(client);
  return Guarded([&] { return client->client.Flush(); });
}

mhics_code mhics_client_close(mhics_client* client) {
  MHICS_REQUIRE(client);
  return Guarded([&] { return client->client.Close(); });
}
