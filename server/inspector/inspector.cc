#include "mhics/server/inspector/inspector.h"

#include <google/protobuf/struct.pb.h>
#include <google/protobuf/util/json_util.h>

#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "mhics/codec/explanation_proto.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/json_options.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/server/access/policy.h"
#include "mhics/server/inspector/page_files.h"
#include "mhics/server/reports/brain_report.h"

namespace mhics::inspector {
namespace {

constexpr uint32_t kBrainsAPage = 20;
constexpr const char* kJson = "application/json";

absl::StatusOr<std::string> ToJson(const google::protobuf::Message& message) {
  google::protobuf::util::JsonPrintOptions options;
  PrintDefaultValues(options);
  std::string json;
  const auto status = google::protobuf::util::MessageToJsonString(message, &json, options);
  if (!status.ok()) return absl::InternalError(status.ToString());
  return json;
}

absl::StatusOr<std::string> ToJson(std::string_view text) {
  google::protobuf::Value value;
  value.set_string_value(std::string(text));
  return ToJson(value);
}

absl::StatusOr<std::string> BrainsJson(Host& host, const HttpExchange& exchange) {
  v1::ListBrainsRequest request;
  request.set_prefix(exchange.Parameter("prefix"));
  request.set_archetype(exchange.Parameter("archetype"));
  request.set_page_token(exchange.Parameter("page_token"));
  request.set_page_size(kBrainsAPage);
  const absl::StatusOr<v1::ListBrainsResponse> page = ListBrains(host, request);
  return page.ok() ? ToJson(*page) : page.status();
}

// The rules and the decision come from one copy of the brain, so they agree.
absl::StatusOr<std::string> NpcJson(Host& host, const std::string& id) {
  ASSIGN_OR_RETURN(const InspectedBrain inspected, BrainReader(host).Inspect(id));
  std::string json;
  absl::Status status;
  const auto add = [&](const char* name, const absl::StatusOr<std::string>& value) {
    status.Update(value.status());
    if (value.ok()) absl::StrAppend(&json, json.empty() ? "{\"" : ",\"", name, "\":", *value);
  };
  add("brain", ToJson(ReportBrain(inspected, host.catalog(), /*top_rules=*/0)));
  if (inspected.of_member()) add("sharedBrain", ToJson(inspected.summary.id));
  const absl::StatusOr<v1::Explanation> decision = inspected.Explain();
  if (decision.ok()) add("decision", ToJson(*decision));
  if (!status.ok()) return status;
  return json + "}";
}

void ReplyError(const HttpExchange& exchange, const absl::Status& status) {
  const std::string message = ToJson(Printable(std::string(status.message()))).value_or("null");
  exchange.Reply(HttpStatus(status), kJson, absl::StrCat(R"({"error":)", message, "}"));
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

Inspector::Inspector(Host& host, const Metrics& metrics, std::vector<std::string> own_names)
    : host_(host), own_names_(std::move(own_names)), overview_(metrics, host.stats()) {}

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
  return absl::NotFoundError("no such query");
}

}  // namespace mhics::inspector
