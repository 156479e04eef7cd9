#include "mhics/server/reports/decision_search.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "mhics/codec/explanation_proto.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/codec/wire/named_frame.h"
#include "mhics/engine/history/moment.h"

namespace mhics {
namespace {

// Past this, a node gives no older decision.
constexpr size_t kMostBytesFound = size_t{32} << 20;

absl::Status ReadValue(const PerceptionSpec& spec, const std::string& text, Supposition& read) {
  if (spec.kind == PerceptionKind::kTimer && text == "never") return absl::OkStatus();
  const bool has_names = !spec.is_number() || spec.kind == PerceptionKind::kBands;
  const auto named = std::ranges::find(spec.values, Composed(text), &ValueSpec::name);
  if (has_names && named != spec.values.end()) {
    read.value = static_cast<int>(named - spec.values.begin());
    if (spec.cuts.empty()) return absl::OkStatus();
    read.number = read.value == 0 ? spec.cuts.front() - 1 : spec.cuts[read.value - 1];
    return absl::OkStatus();
  }
  if (const std::optional<bool> yes = ParseBool(text); yes && spec.kind == PerceptionKind::kBool) {
    read.value = static_cast<int>(*yes);
    return absl::OkStatus();
  }
  const absl::StatusOr<double> number = ParseNumber(text);
  if (spec.is_number() && number.ok()) {
    read.number = *number;
    read.value = static_cast<int>(std::ranges::upper_bound(spec.cuts, *number) - spec.cuts.begin());
    return absl::OkStatus();
  }
  if (!has_names) return number.status();
  std::vector<std::string> names;
  names.reserve(spec.values.size());
  for (const ValueSpec& value : spec.values) names.push_back(value.name);
  return absl::InvalidArgumentError(UnknownName("value", text, names));
}

absl::StatusOr<Supposition> ReadSupposition(const v1::Supposition& asked,
                                            const Archetype& archetype, const Explanation& made) {
  Supposition read;
  if (asked.has_target()) {
    read.target = asked.target();
    if (std::ranges::count(made.targets, asked.target(), &Explanation::Target::id) == 0) {
      return absl::InvalidArgumentError(absl::StrCat("it had no target ", asked.target()));
    }
  }
  const auto& list =
      read.target ? archetype.spec().target_perceptions : archetype.spec().perceptions;
  const std::optional<int> position = read.target
                                          ? archetype.FindTargetPerception(asked.perception())
                                          : archetype.FindPerception(asked.perception());
  if (!position) {
    std::vector<std::string> names;
    names.reserve(list.size());
    for (const PerceptionSpec& spec : list) names.push_back(spec.name);
    return absl::InvalidArgumentError(UnknownName("perception", asked.perception(), names));
  }
  read.perception = *position;
  const absl::Status status = ReadValue(list[*position], asked.value(), read);
  if (status.ok()) return read;
  return absl::InvalidArgumentError(
      absl::StrCat(Quoted(asked.perception()), ": ", status.message()));
}

// What the game is told to run for an explanation's winners.
std::vector<ActionRef> WinnersOf(const Explanation& explanation) {
  std::vector<ActionRef> winners;
  for (const Explanation::Option& option : explanation.options) {
    if (option.verdict == Explanation::Verdict::kChosen && option.action) {
      winners.push_back(option.step.value_or(*option.action));
    }
  }
  std::ranges::sort(winners);
  return winners;
}

absl::StatusOr<v1::Explanation> ExplainEntry(const FoundEntry& found, const Decision& decision,
                                             const v1::GetBrainHistoryRequest& query) {
  const std::shared_ptr<const Archetype>& archetype = found.entry.version->archetype;
  const Explanation made = ExplainMoment(archetype, found.entry.moment, *found.rules);
  if (query.what_if().empty()) {
    std::vector<ActionRef> running;
    running.reserve(decision.actions.size());
    for (const ChosenAction& action : decision.actions) running.push_back(action.ref);
    return ExplanationToProto(made, *archetype, running);
  }
  std::vector<Supposition> what_if;
  for (const v1::Supposition& asked : query.what_if()) {
    ASSIGN_OR_RETURN(what_if.emplace_back(), ReadSupposition(asked, *archetype, made));
  }
  const Explanation supposed = ExplainMoment(archetype, found.entry.moment, *found.rules, what_if);
  v1::Explanation message = ExplanationToProto(supposed, *archetype, WinnersOf(supposed));
  message.add_notes("What if: this did not happen. Its rules and its noise are the real ones.");
  return message;
}

absl::StatusOr<v1::GetBrainHistoryResponse> Report(const FoundEntry& found,
                                                   const v1::GetBrainHistoryRequest& query) {
  const LogEntry& entry = found.entry;
  const Archetype& archetype = *entry.version->archetype;
  Outcome outcome;
  ReadOutcome(entry.moment, outcome);
  v1::GetBrainHistoryResponse report;
  if (!query.brief()) {
    ASSIGN_OR_RETURN(*report.mutable_explanation(), ExplainEntry(found, outcome.decision, query));
    if (entry.died) report.mutable_explanation()->add_notes("It dies in this frame.");
  }
  report.mutable_explanation()->set_archetype(archetype.name());
  report.mutable_explanation()->set_time(entry.time);
  report.set_number(entry.number);
  report.set_shared_brain(std::string(entry.shared_brain));
  report.set_died(entry.died);
  report.mutable_reply()->set_id(std::string(entry.id));
  WriteNpcReply(outcome.decision, archetype, *report.mutable_reply());
  for (const auto& [priority, sequence] : outcome.origins) {
    v1::GetBrainHistoryResponse::Origin& origin = *report.add_origins();
    origin.set_priority(priority);
    if (sequence) origin.set_sequence(archetype.spec().actions[*sequence].name);
  }
  return report;
}

absl::Status CheckNames(const Catalog& catalog, const v1::GetBrainHistoryRequest& query) {
  if (!query.archetype().empty()) RETURN_IF_ERROR(catalog.Named(query.archetype()).status());
  if (query.action().empty()) return absl::OkStatus();
  std::vector<std::string> names;
  for (const ArchetypeVersion* latest : catalog.Latest()) {
    for (const ArchetypeVersion* version = latest; version != nullptr;
         version = version->previous) {
      for (const ActionSpec& action : version->archetype->spec().actions) {
        if (action.name == query.action()) return absl::OkStatus();
        if (version == latest) names.push_back(action.name);
      }
    }
  }
  return absl::InvalidArgumentError(UnknownName("action", query.action(), names));
}

}  // namespace

absl::StatusOr<LoggedDecisions> FindDecisionsHere(Host& host,
                                                  const v1::GetBrainHistoryRequest& query) {
  RETURN_IF_ERROR(CheckNames(host.catalog(), query));
  if (!query.what_if().empty() && (query.id().empty() || query.first_number() == 0 ||
                                   query.first_number() != query.last_number())) {
    return absl::InvalidArgumentError(
        "what_if needs one decision: an id, and a number as first and last");
  }
  const std::vector<FoundEntry> found = host.decision_log().Find(query);
  LoggedDecisions decisions;
  size_t bytes = 0;
  for (auto one = found.begin(); one != found.end() && bytes < kMostBytesFound; ++one) {
    ASSIGN_OR_RETURN(decisions.emplace_back(), Report(*one, query));
    bytes += decisions.back().ByteSizeLong();
  }
  if (!query.oldest()) std::ranges::reverse(decisions);
  return decisions;
}

absl::StatusOr<LoggedDecisions> FindDecisions(Host& host, const v1::GetBrainHistoryRequest& query) {
  if (host.cluster() == nullptr) return FindDecisionsHere(host, query);
  ASSIGN_OR_RETURN(LoggedDecisions all, FindDecisionsHere(host, query));
  ASSIGN_OR_RETURN(LoggedDecisions others, host.cluster()->SurveyDecisions(query));
  std::ranges::move(others, std::back_inserter(all));
  std::ranges::sort(all, {}, [](const v1::GetBrainHistoryResponse& one) {
    return std::pair<uint64_t, std::string_view>(one.number(), one.reply().id());
  });
  const size_t kept = std::min(all.size(), host.decision_log().LimitOf(query));
  if (!query.oldest()) all.erase(all.begin(), all.end() - static_cast<ptrdiff_t>(kept));
  all.resize(kept);
  return all;
}

absl::StatusOr<v1::ExplainBrainResponse> ExplainLast(
    Host& host, const v1::ExplainBrainRequest& request,
    const absl::StatusOr<InspectedBrain>& inspected) {
  absl::StatusOr<v1::Explanation> now = inspected.ok() ? inspected->Explain() : inspected.status();
  v1::ExplainBrainResponse response;
  response.set_id(request.id());
  const bool gone = absl::IsNotFound(inspected.status());
  if (request.from_log() && (now.ok() || gone)) {
    v1::GetBrainHistoryRequest query;
    query.set_id(request.id());
    query.set_limit(2);  // A death, and the decision before it.
    // A frame may have come since the brain was copied; a restored brain's decision is in no log.
    const auto is_last = [&](const absl::StatusOr<LoggedDecisions>& log) {
      return log.ok() && !log->empty() && (gone || log->back().explanation().time() >= now->time());
    };
    absl::StatusOr<LoggedDecisions> log = FindDecisionsHere(host, query);
    if (host.cluster() != nullptr && (gone || !is_last(log) || !inspected->summary.node.empty())) {
      log = FindDecisions(host, query);
    }
    if (is_last(log)) {
      const v1::GetBrainHistoryResponse& last = log->back();
      const v1::GetBrainHistoryResponse& shown = last.died() ? log->front() : last;
      response.set_shared_brain(shown.shared_brain());
      response.set_number(shown.number());
      *response.mutable_explanation() = shown.explanation();
      // A frame that decides nothing can mend the clock, or break it.
      if (!gone) response.mutable_explanation()->set_clock_warning(now->clock_warning());
      if (last.died()) response.set_died_at(last.explanation().time());
      response.set_gone(gone);
      return response;
    }
  }
  ASSIGN_OR_RETURN(*response.mutable_explanation(), std::move(now));
  if (inspected->of_member()) response.set_shared_brain(inspected->summary.id);
  return response;
}

}  // namespace mhics
