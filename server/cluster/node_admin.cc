// The methods of Node that carry admin calls to the nodes that they concern.

#include <algorithm>
#include <map>
#include <utility>

#include "absl/strings/str_cat.h"
#include "mhics/codec/agreement_proto.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/server/cluster/node.h"
#include "mhics/server/cluster/peer_handlers.h"
#include "mhics/server/reports/brain_report.h"
#include "mhics/server/reports/explain_calls.h"

namespace mhics {
namespace {

constexpr int kSteeringRounds = 8;
constexpr size_t kMostIdsInACall = 65'536;

BrainSummary FromReport(const v1::BrainSummary& report, const LiveNode& node) {
  return {.id = report.id(),
          .archetype_version = report.archetype_version(),
          .rule_count = static_cast<int>(report.rule_count()),
          .last_time = report.has_last_time() ? std::optional(report.last_time()) : std::nullopt,
          .resident = report.resident(),
          .attached = report.attached(),
          .members = static_cast<int>(report.members()),
          .node = report.resident() ? node.address : ""};
}

// At least once, as `selection` may have a prefix.
absl::Status CallAllWithIds(Peers& peers, const v1::NodeCall& call, v1::NodeSelection& selection,
                            std::span<const std::string> ids) {
  do {
    const auto some = ids.first(std::min(ids.size(), kMostIdsInACall));
    ids = ids.subspan(some.size());
    selection.mutable_ids()->Assign(some.begin(), some.end());
    RETURN_IF_ERROR(peers.CallAll(call).status());
  } while (!ids.empty());
  return absl::OkStatus();
}

}  // namespace

absl::Status Node::RunAdminCall(const std::function<absl::Status()>& call) {
  ownership_->Refresh().IgnoreError();  // A call that needs the database fails by itself.
  const uint64_t before = store_.own_revision();
  absl::Status status = call();
  if (store_.own_revision() != before) status.Update(peers_.CallAll({}).status());
  return status;
}

absl::Status Node::Gather(std::span<const std::string> ids,
                          std::optional<std::string_view> prefix) {
  v1::NodeCall call;
  if (prefix) call.mutable_gather()->set_prefix(std::string(*prefix));
  return CallAllWithIds(peers_, call, *call.mutable_gather(), ids);
}

absl::Status Node::Reconcile(std::span<const std::string> ids) {
  v1::NodeCall call;
  absl::Status status = ownership_->Reconcile(ids);
  status.Update(CallAllWithIds(peers_, call, *call.mutable_reconcile(), ids));
  if (status.ok()) return status;
  return absl::UnavailableError(absl::StrCat(
      "the change is stored, but a node may take it up only at its next save: ", status.message()));
}

absl::StatusOr<std::vector<BrainSummary>> Node::Survey(std::string_view prefix,
                                                       std::string_view from, size_t limit) {
  v1::NodeCall call;
  call.mutable_survey()->set_prefix(std::string(prefix));
  call.mutable_survey()->set_first(std::string(from));
  call.mutable_survey()->set_limit(limit);
  ASSIGN_OR_RETURN(const auto replies, peers_.CallAll(call));
  std::vector<BrainSummary> summaries;
  for (const auto& [node, reply] : replies) {
    for (const v1::BrainSummary& report : reply.summaries())
      summaries.push_back(FromReport(report, node));
  }
  return summaries;
}

absl::StatusOr<std::optional<InspectedBrain>> Node::Inspect(std::string_view id) {
  if (ownership_->Has(id)) return std::nullopt;
  ASSIGN_OR_RETURN(const auto rows, claims_.Lookup({&id, 1}, Claims::States::kNone));
  const LiveNode& owner = rows.front().owner;
  if (owner.incarnation == 0 || owner.incarnation == incarnation()) return std::nullopt;
  v1::NodeCall call;
  call.mutable_inspect()->set_id(std::string(id));
  ASSIGN_OR_RETURN(const auto reply, peers_.Call(owner, call));
  if (!reply) return std::nullopt;
  const v1::InspectedCopy& copy = reply->inspected();
  absl::StatusOr<VersionedBrain> brain =
      ownership_->host().catalog().Decode({copy.summary().archetype_version(), copy.state()});
  if (!brain.ok()) return absl::UnavailableError("its archetype is being changed; try again");
  InspectedBrain inspected{FromReport(copy.summary(), owner), std::move(brain->brain)};
  inspected.summary.archetype_version = brain->version->id;
  if (copy.member()) {
    using Explained = absl::StatusOr<v1::Explanation>;
    inspected.remote_decision = std::make_shared<const Explained>(
        copy.has_no_explanation() ? Explained(FromNodeError(copy.no_explanation()))
                                  : copy.explanation());
  }
  return inspected;
}

absl::Status Node::Steer(std::span<const std::string> ids, const Steering& steering,
                         EditOutcome& outcome) {
  std::vector<std::string> left(ids.begin(), ids.end());
  for (int round = 0; round < kSteeringRounds; ++round) {
    ASSIGN_OR_RETURN(const auto rows,
                     claims_.Lookup(std::vector<std::string_view>(left.begin(), left.end()),
                                    Claims::States::kNone));
    std::map<uint64_t, std::pair<LiveNode, v1::NodeCall>> calls;
    for (size_t i = 0; i < left.size(); ++i) {
      const LiveNode& owner = rows[i].owner;
      auto& [node, call] = calls[owner.incarnation != 0 ? owner.incarnation : incarnation()];
      node = owner;
      if (!call.has_steer()) *call.mutable_steer() = ToSteerCall(steering);
      call.mutable_steer()->add_ids(std::move(left[i]));
    }
    left.clear();
    for (const auto& [owner, entry] : calls) {
      std::optional<v1::NodeReply> reply(std::in_place);
      if (owner == incarnation()) {
        RETURN_IF_ERROR(HandleNodeCall(*ownership_, entry.second, *reply));
      } else {
        ASSIGN_OR_RETURN(reply, peers_.Call(entry.first, entry.second));
      }
      const auto& missed = reply ? reply->steered().missed() : entry.second.steer().ids();
      left.insert(left.end(), missed.begin(), missed.end());
      outcome.brains += reply ? reply->steered().brains() : 0;
      outcome.damaged += reply ? reply->steered().damaged() : 0;
    }
    if (left.empty()) return absl::OkStatus();
    // One may be a guest here whose owner has gone.
    RETURN_IF_ERROR(claimer_->RenewGuests(/*all=*/true));
  }
  return absl::UnavailableError(
      absl::StrCat(left.size(), " brains kept moving between nodes; try again"));
}

absl::Status Node::SetHistoryElsewhere(const v1::SetBrainHistoryRequest& request) {
  v1::NodeCall call;
  *call.mutable_set_history() = request;
  return peers_.CallAll(call).status();
}

absl::StatusOr<std::vector<v1::GetBrainHistoryResponse>> Node::SurveyDecisions(
    const v1::GetBrainHistoryRequest& query) {
  v1::NodeCall call;
  *call.mutable_get_history() = query;
  ASSIGN_OR_RETURN(const auto replies, peers_.CallAll(call));
  std::vector<v1::GetBrainHistoryResponse> all;
  for (const auto& [node, reply] : replies) {
    all.insert(all.end(), reply.history().begin(), reply.history().end());
  }
  return all;
}

absl::StatusOr<v1::ListStreamsResponse> Node::ListStreams(const v1::ListStreamsRequest& request) {
  absl::StatusOr<v1::ListStreamsResponse> page = mhics::ListStreams(ownership_->host(), request);
  if (!page.ok()) return page;
  v1::NodeCall call;
  *call.mutable_list_streams() = request;
  ASSIGN_OR_RETURN(const auto replies, peers_.CallAll(call));
  auto& streams = *page->mutable_streams();
  bool more = !page->next_page_token().empty();
  for (const auto& [node, reply] : replies) {
    more |= !reply.streams().next_page_token().empty();
    for (const v1::StreamSummary& stream : reply.streams().streams()) {
      (*streams.Add() = stream).set_node(node.address);
    }
  }
  std::sort(streams.begin(), streams.end(),
            [](const auto& a, const auto& b) { return a.id() < b.id(); });

  for (; streams.size() > PageSize(request.page_size()); more = true) streams.RemoveLast();
  if (more) page->set_next_page_token(absl::StrCat(streams.rbegin()->id()));
  return page;
}

absl::StatusOr<v1::GetAgreementResponse> Node::GetAgreement(
    const v1::GetAgreementRequest& request) {
  ASSIGN_OR_RETURN(auto all, mhics::GetAgreement(ownership_->host(), request));
  v1::NodeCall call;
  *call.mutable_get_agreement() = request;
  ASSIGN_OR_RETURN(const auto replies, peers_.CallAll(call));
  for (const auto& [node, reply] : replies) AddAgreement(reply.agreement(), all);
  return all;
}

absl::StatusOr<std::vector<v1::RolloutEvidence>> Node::SurveyRollouts() {
  v1::NodeCall call;
  call.mutable_list_rollouts();
  ASSIGN_OR_RETURN(const auto replies, peers_.CallAll(call));
  std::vector<v1::RolloutEvidence> all;
  for (const auto& [node, reply] : replies) {
    all.insert(all.end(), reply.rollouts().begin(), reply.rollouts().end());
  }
  return all;
}

absl::Status Node::CheckOwnStream(uint64_t stream) {
  const uint64_t home = stream / Streams::kIdsOfANode;
  if (stream == 0 || home == incarnation()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const std::vector<LiveNode> nodes, OtherNodes(pool_, lease_));
  const auto node = std::ranges::find(nodes, home, &LiveNode::incarnation);
  if (node == nodes.end()) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat(
      "stream ", stream, " is on another node; record it with --server ", node->address));
}

}  // namespace mhics
