#include "mhics/server/inspector/inspector.h"

#include <nlohmann/json.hpp>
#include <string_view>
#include <utility>

#include "mhics/codec/text.h"
#include "mhics/server/access/policy.h"
#include "mhics/server/inspector/page_files.h"
#include "mhics/server/inspector/queries.h"

namespace mhics::inspector {
namespace {

constexpr const char* kJson = "application/json";

void ReplyError(const HttpExchange& exchange, const absl::Status& status) {
  const nlohmann::json body = {{"error", Printable(std::string(status.message()))}};
  exchange.Reply(HttpStatus(status), kJson, body.dump());
}

void ReplyFile(const HttpExchange& exchange) {
  const std::string name(exchange.path() == "/" ? "/index.html" : exchange.path());
  const std::string_view text = BuiltInFile("server/inspector/page" + name);
  if (text.empty()) return exchange.ReplyText(404, "no such page");
  const char* type = "text/html";
  if (name.ends_with(".css")) type = "text/css";
  if (name.ends_with(".js")) type = "text/javascript";
  if (name.ends_with(".svg")) type = "image/svg+xml";
  exchange.Reply(200, type, text);
}

}  // namespace

Inspector::Inspector(Host& host, Node* node, const Metrics& metrics,
                     std::vector<std::string> own_names)
    : host_(host),
      node_(node),
      own_names_(std::move(own_names)),
      overview_(metrics, host.stats()) {}

void Inspector::Serve(const HttpExchange& exchange) {
  if (!exchange.IsAddressedTo(own_names_)) {
    return exchange.ReplyText(403,
                              "open the inspector as localhost, by the server's address, or by a "
                              "name in --inspector-host");
  }
  if (!exchange.path().starts_with("/api/")) return ReplyFile(exchange);
  if (const absl::Status admitted = exchange.Admit(kInspectorCall); !admitted.ok()) {
    return ReplyError(exchange, admitted);
  }
  if (!queries_.try_acquire()) {
    return ReplyError(exchange, absl::ResourceExhaustedError("the inspector is busy; try again"));
  }
  if (const absl::StatusOr<std::string> json = Query(exchange); json.ok()) {
    exchange.Reply(200, kJson, *json);
  } else {
    ReplyError(exchange, json.status());
  }
  queries_.release();
}

absl::StatusOr<std::string> Inspector::Query(const HttpExchange& exchange) {
  if (exchange.path() == "/api/overview") return overview_.Json();
  if (exchange.path() == "/api/brains") return BrainsJson(host_, exchange);
  if (exchange.path() == "/api/npc") return NpcJson(host_, exchange.Parameter("id"));
  if (exchange.path() == "/api/decisions") return DecisionsJson(host_, exchange.Parameter("query"));
  if (exchange.path() == "/api/archetype") {
    return ArchetypeJson(host_, node_, exchange.Parameter("name"));
  }
  return absl::NotFoundError("no such query");
}

}  // namespace mhics::inspector
