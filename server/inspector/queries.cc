#include "mhics/server/inspector/queries.h"

#include <google/protobuf/util/json_util.h>

#include <nlohmann/json.hpp>
#include <utility>

#include "mhics/codec/util/json_options.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/codec/wire/verdict_text.h"
#include "mhics/server/host/rollouts.h"
#include "mhics/server/reports/brain_report.h"
#include "mhics/server/reports/decision_search.h"

namespace mhics::inspector {
namespace {

constexpr uint32_t kBrainsAPage = 20;

// Null if it cannot be printed.
nlohmann::json ToJson(const google::protobuf::Message& message) {
  google::protobuf::util::JsonPrintOptions options;
  PrintDefaultValues(options);
  std::string text;
  const bool printed = google::protobuf::util::MessageToJsonString(message, &text, options).ok();
  return printed ? nlohmann::json::parse(text) : nlohmann::json();
}

void AddVerdicts(const v1::Explanation& explanation, nlohmann::json& shown) {
  size_t position = 0;
  for (std::string& why : Verdicts(explanation))
    shown["options"][position++]["why"] = std::move(why);
  shown["changed"] = !RunsWhatItChose(explanation);
}

nlohmann::json ValuesJson(const std::vector<PerceptionSpec>& list) {
  nlohmann::json all = nlohmann::json::array();
  for (const PerceptionSpec& spec : list) {
    if (spec.is_derived()) continue;
    nlohmann::json values = nlohmann::json::array();
    for (const ValueSpec& value : spec.values) {
      if (!spec.is_number() || spec.kind == PerceptionKind::kBands) values.push_back(value.name);
    }
    all.push_back({{"name", spec.name}, {"values", std::move(values)}});
  }
  return all;
}

}  // namespace

absl::StatusOr<std::string> BrainsJson(Host& host, const HttpExchange& exchange) {
  v1::ListBrainsRequest request;
  request.set_prefix(exchange.Parameter("prefix"));
  request.set_archetype(exchange.Parameter("archetype"));
  request.set_page_token(exchange.Parameter("page_token"));
  request.set_page_size(kBrainsAPage);
  ASSIGN_OR_RETURN(const v1::ListBrainsResponse page, ListBrains(host, request));
  return ToJson(page).dump();
}

absl::StatusOr<std::string> NpcJson(Host& host, const std::string& id) {
  absl::StatusOr<InspectedBrain> inspected = BrainReader(host).Inspect(id);
  v1::ExplainBrainRequest request;
  request.set_id(id);
  request.set_from_log(true);
  const absl::StatusOr<v1::ExplainBrainResponse> last = ExplainLast(host, request, inspected);
  if (!inspected.ok() && !last.ok()) return inspected.status();

  nlohmann::json shown = nlohmann::json::object();
  if (inspected.ok() && inspected->of_member()) shown["sharedBrain"] = inspected->summary.id;
  if (last.ok()) {
    shown = ToJson(*last);
    shown["decision"] = std::move(shown["explanation"]);
    shown.erase("explanation");
    AddVerdicts(last->explanation(), shown["decision"]);
    if (last->gone() && !last->shared_brain().empty()) {
      inspected = BrainReader(host).Inspect(last->shared_brain());
    }
  }
  if (inspected.ok())
    shown["brain"] = ToJson(ReportBrain(*inspected, host.catalog(), /*top_rules=*/0));
  return shown.dump();
}

absl::StatusOr<std::string> DecisionsJson(Host& host, const std::string& query) {
  v1::GetBrainHistoryRequest request;
  if (const auto read = google::protobuf::util::JsonStringToMessage(query, &request); !read.ok()) {
    return absl::InvalidArgumentError("the query is no GetBrainHistoryRequest: " + read.ToString());
  }
  ASSIGN_OR_RETURN(const LoggedDecisions found, FindDecisions(host, request));
  nlohmann::json decisions = nlohmann::json::array();
  for (const v1::GetBrainHistoryResponse& decision : found) {
    decisions.push_back(ToJson(decision));
    AddVerdicts(decision.explanation(), decisions.back()["explanation"]);
  }
  return nlohmann::json{{"decisions", std::move(decisions)}}.dump();
}

absl::StatusOr<std::string> ArchetypeJson(Host& host, Node* node, const std::string& name) {
  ASSIGN_OR_RETURN(const ArchetypeVersion* version, host.catalog().Named(name));
  v1::GetAgreementRequest request;
  request.set_archetype(name);
  ASSIGN_OR_RETURN(const v1::GetAgreementResponse agreement,
                   node != nullptr ? node->GetAgreement(request) : GetAgreement(host, request));
  ASSIGN_OR_RETURN(const v1::ListRolloutsResponse rollouts, Rollouts(host).List());
  const ArchetypeSpec& spec = version->archetype->spec();
  nlohmann::json shown = {{"perceptions", ValuesJson(spec.perceptions)},
                          {"targetPerceptions", ValuesJson(spec.target_perceptions)},
                          {"agreement", ToJson(agreement)}};
  for (const v1::RolloutReport& rollout : rollouts.rollouts()) {
    if (rollout.archetype() == spec.name) shown["rollout"] = ToJson(rollout);
  }
  return shown.dump();
}

}  // namespace mhics::inspector
