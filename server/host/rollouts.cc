#include "mhics/server/host/rollouts.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/server/host/editor.h"

namespace mhics {
namespace {

const std::string& ArchetypeOf(const RolloutStanding& standing) {
  return standing.report.archetype();
}

// Unset if it does not fit, as from a node of another release.
std::optional<RolloutEvidence> ReadEvidence(const v1::RolloutEvidence& proto, size_t motivations) {
  RolloutEvidence evidence = {proto.candidates(), proto.incumbents()};
  const std::span<const double> numbers(proto.buckets().data(), proto.buckets_size());
  if (numbers.size() != motivations * AbTest::kNumbers) return std::nullopt;
  for (size_t m = 0; m < motivations; ++m) {
    const auto test = AbTest::FromNumbers(numbers.subspan(m * AbTest::kNumbers, AbTest::kNumbers));
    if (!test) return std::nullopt;
    evidence.tests.push_back(*test);
  }
  return evidence;
}

RolloutStanding Judge(std::shared_ptr<const RunningRollout> running,
                      std::span<const v1::RolloutEvidence> all) {
  const ArchetypeVersion& version = *running->candidate().version;
  const ArchetypeSpec& spec = version.archetype->spec();
  RolloutEvidence evidence = {.tests = std::vector<AbTest>(spec.motivations.size())};
  std::set<std::string> shared_brains;
  for (const v1::RolloutEvidence& part : all) {
    if (part.id() != running->rollout().id()) continue;
    shared_brains.insert(part.shared_brains().begin(), part.shared_brains().end());
    if (part.archetype_version() != version.id) continue;
    if (const auto read = ReadEvidence(part, spec.motivations.size())) evidence += *read;
  }
  v1::RolloutReport report = version.rollout->record().report();
  report.set_candidates(evidence.candidates);
  report.set_incumbents(evidence.incumbents);
  report.set_lead(evidence.Lead(spec));
  report.clear_motivations();
  for (size_t m = 0; m < spec.motivations.size(); ++m) {
    const AbTest& test = evidence.tests[m];
    v1::RolloutReport::Motivation& motivation = *report.add_motivations();
    motivation.set_name(spec.motivations[m].name);
    motivation.set_need(spec.motivations[m].signal == Signal::kNeed);
    motivation.set_candidate(motivation.need() ? std::abs(test.Mean(true)) : test.Mean(true));
    motivation.set_incumbent(motivation.need() ? std::abs(test.Mean(false)) : test.Mean(false));
    if (std::isfinite(test.Error())) motivation.set_error(test.Error());
  }
  return {std::move(running),
          std::move(report),
          evidence.ProvesWorse(spec),
          {shared_brains.begin(), shared_brains.end()}};
}

absl::StatusOr<VersionedBrain> ReadCandidate(Host& host, const v1::StartRolloutRequest& request) {
  if (request.copy().empty()) {
    ASSIGN_OR_RETURN(const InspectedBrain found, BrainReader(host).Inspect(request.brain()));
    return VersionedBrain{host.catalog().Find(found.summary.archetype_version), found.brain};
  }
  v1::StoredBrain stored;
  if (stored.ParseFromString(request.copy())) {
    if (auto copy = host.catalog().Decode(ToRecord(stored)); copy.ok()) return copy;
  }
  return absl::InvalidArgumentError("the copy is not one that ExportBrain gave on this server");
}

}  // namespace

v1::RolloutReport RolloutAsSeenHere(const ArchetypeVersion& version) {
  const std::shared_ptr<RunningRollout> running = version.rollout->Running(version);
  if (running == nullptr) return version.rollout->record().report();
  const v1::RolloutEvidence evidence = running->Evidence();
  return Judge(running, {&evidence, 1}).report;
}

absl::StatusOr<v1::RolloutReport> Rollouts::Start(const v1::StartRolloutRequest& request) {
  if (!(request.share() > 0 && request.share() < 1)) {
    return absl::InvalidArgumentError(absl::StrCat("the share must be above 0 and below 1, not ",
                                                   FormatNumber(request.share()),
                                                   ", so that there is something to compare with; "
                                                   "'mhics brain promote' gives a brain to all"));
  }
  ASSIGN_OR_RETURN(const VersionedBrain source, ReadCandidate(host_, request));
  const ArchetypeVersion& version = *source.version;
  VersionedBrain candidate = {&version, StartingBrain(source.brain).Spawn(/*seed=*/0, /*id=*/"")};
  const MutexLock lock(host_.loader().id_locks().edit_mutex());
  v1::StoredRollout record = version.rollout->record();
  if (version.rollout->running_id() != 0) {
    return absl::AlreadyExistsError(
        absl::StrCat(Quoted(record.report().brain()), " is being rolled out to ",
                     Quoted(version.archetype->name()), " already; finish or abort that first"));
  }
  // It seeds the choice of spawns, and differs from what a restored brain was enrolled in.
  record.set_id(record.id() + 1 +
                (std::hash<std::string>()(request.brain()) + host_.options().seed) % UINT32_MAX);
  v1::RolloutReport& report = *record.mutable_report() = {};
  report.set_archetype(version.archetype->name());
  report.set_brain(request.brain());
  report.set_share(request.share());
  report.set_state(v1::RolloutReport::STATE_RUNNING);
  ToStored(candidate, *record.mutable_candidate());
  std::vector<Change> changes;
  AppendRollout(record, changes);
  RETURN_IF_ERROR(host_.store().Commit(changes));
  version.rollout->Set(record, std::move(candidate));
  return report;
}

std::vector<std::shared_ptr<RunningRollout>> Rollouts::Running() const {
  std::vector<std::shared_ptr<RunningRollout>> all;
  for (const ArchetypeVersion* version : host_.catalog().Latest()) {
    if (auto running = version->rollout->Running(*version)) all.push_back(std::move(running));
  }
  return all;
}

std::vector<v1::RolloutEvidence> Rollouts::OwnEvidence() const {
  std::vector<v1::RolloutEvidence> all;
  for (const auto& running : Running()) all.push_back(running->Evidence());
  return all;
}

absl::StatusOr<std::vector<RolloutStanding>> Rollouts::Survey() {
  std::vector<v1::RolloutEvidence> evidence = OwnEvidence();
  if (host_.cluster() != nullptr && !evidence.empty()) {
    ASSIGN_OR_RETURN(const auto others, host_.cluster()->SurveyRollouts());
    evidence.insert(evidence.end(), others.begin(), others.end());
  }
  std::vector<RolloutStanding> standings;
  for (auto& running : Running()) standings.push_back(Judge(std::move(running), evidence));
  return standings;
}

absl::StatusOr<v1::ListRolloutsResponse> Rollouts::List() {
  ASSIGN_OR_RETURN(const auto standings, Survey());
  v1::ListRolloutsResponse response;
  for (const ArchetypeVersion* version : host_.catalog().Latest()) {
    const v1::StoredRollout record = version->rollout->record();
    const auto running = std::ranges::find(standings, version->archetype->name(), ArchetypeOf);
    if (record.id() == 0) continue;
    *response.add_rollouts() = running != standings.end() ? running->report : record.report();
  }
  return response;
}

absl::StatusOr<RolloutStanding> Rollouts::Find(std::string_view archetype) {
  if (!archetype.empty()) RETURN_IF_ERROR(host_.catalog().Named(archetype).status());
  ASSIGN_OR_RETURN(auto standings, Survey());
  std::erase_if(standings, [&](const RolloutStanding& one) {
    return !archetype.empty() && ArchetypeOf(one) != archetype;
  });
  if (standings.size() == 1) return std::move(standings.front());
  return absl::FailedPreconditionError(
      standings.empty()
          ? "no rollout is running" + (archetype.empty() ? "" : " for " + Quoted(archetype))
          : "several rollouts are running; name the archetype");
}

absl::StatusOr<std::vector<std::string>> Rollouts::Reached(const RolloutStanding& standing,
                                                           const Proceed& proceed) {
  return Editor(host_, proceed).PickIf(ArchetypeOf(standing), [&](const InspectedBrain& found) {
    return standing.running->rollout().Reaches(found.brain) ||
           std::ranges::binary_search(standing.shared_brains, found.summary.id);
  });
}

absl::StatusOr<uint64_t> Rollouts::Complete(const RolloutStanding& standing,
                                            const Proceed& proceed) {
  const RunningRollout& running = *standing.running;
  Editor editor(host_, proceed);
  // First, so that no spawn is left out: one that the search misses has the rules already.
  RETURN_IF_ERROR(editor.Promote(running.candidate(), running.brain_id()));
  ASSIGN_OR_RETURN(const auto ids, Reached(standing, proceed));
  ASSIGN_OR_RETURN(const EditOutcome outcome, editor.SteerIds(ids, {.reset = true}));
  return outcome.brains;
}

absl::Status Rollouts::End(const RolloutStanding& standing, const v1::RolloutReport& report) {
  RolloutSlot& slot = *standing.running->candidate().version->rollout;
  const MutexLock lock(host_.loader().id_locks().edit_mutex());
  // A finish has had its effect by now, even if an abort came between.
  const bool finishes = report.state() == v1::RolloutReport::STATE_FINISHED;
  if ((finishes ? slot.record().id() : slot.running_id()) != standing.running->rollout().id()) {
    return absl::AbortedError("the rollout has just ended; see 'mhics rollout status'");
  }
  v1::StoredRollout record = slot.record();
  *record.mutable_report() = report;
  std::vector<Change> changes;
  AppendRollout(record, changes);
  RETURN_IF_ERROR(host_.store().Commit(changes));
  slot.Set(std::move(record), std::nullopt);
  return absl::OkStatus();
}

absl::Status Rollouts::AbortWorse() {
  ASSIGN_OR_RETURN(const auto standings, Survey());
  for (const RolloutStanding& standing : standings) {
    if (!standing.proves_worse) continue;
    v1::RolloutReport report = standing.report;
    report.set_state(v1::RolloutReport::STATE_FAILED);
    RETURN_IF_ERROR(End(standing, report));
    const std::string event =
        absl::StrCat("aborted the rollout of ", Quoted(report.brain()), " to ",
                     Quoted(report.archetype()), ": it was worse by ",
                     FormatNumber(std::round(-10 * report.lead()) / 10), " standard errors");
    host_.Warn(event);
    host_.options().announce("AbortRollout", report.brain(), event);
  }
  return absl::OkStatus();
}

}  // namespace mhics
