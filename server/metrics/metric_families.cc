#include "mhics/server/metrics/metric_families.h"

#include <algorithm>
#include <chrono>
#include <string>
#include <string_view>
#include <utility>

#include "mhics/server/access/descriptor_budget.h"
#include "mhics/server/access/gate.h"
#include "mhics/server/cluster/node.h"
#include "mhics/server/host/rollouts.h"
#include "mhics/server/snapshots/snapshots.h"

namespace mhics {
namespace {

using Labels = std::vector<prometheus::ClientMetric::Label>;
using Seconds = std::chrono::duration<double>;

class Page {
 public:
  // A name that ends in _total is a counter's; any other is a gauge's.
  template <typename Number>
  void Add(std::string_view name, const char* help, const Number& value,
           const Labels& labels = {}) {
    auto family = std::ranges::find(families_, name, &prometheus::MetricFamily::name);
    if (family == families_.end()) {
      const auto type = name.ends_with("_total") ? prometheus::MetricType::Counter
                                                 : prometheus::MetricType::Gauge;
      family = families_.insert(family, {.name = std::string(name), .help = help, .type = type});
    }
    prometheus::ClientMetric& metric = family->metric.emplace_back();
    metric.label = labels;
    metric.gauge.value = metric.counter.value = static_cast<double>(value);
  }

  MetricFamilies Take() { return std::move(families_); }

 private:
  MetricFamilies families_;
};

Labels With(Labels labels, const char* name, const std::string& value) {
  labels.push_back({name, value});
  return labels;
}

void AddMotivation(const MotivationCounts& counts, const Labels& labels, Page& page) {
  page.Add("mhics_motivation_level",
           "Mean Motivation Value over recent NPC frames: 0 is satisfied, 1 is not.",
           counts.means.level, labels);
  page.Add("mhics_reward_gained_total", "Rises in score and falls in need, in the game's units.",
           counts.gain, labels);
  page.Add("mhics_reward_lost_total", "Falls in score and rises in need, in the game's units.",
           counts.loss, labels);
  page.Add("mhics_rules_per_npc", "Mean number of rules over recent NPC frames.",
           counts.means.rules, labels);
  page.Add("mhics_rules_made_total", "Rules that discovery made.", counts.rules_made, labels);
  page.Add("mhics_rules_deleted_total", "Rules that discovery deleted.", counts.rules_deleted,
           labels);
  page.Add("mhics_reheats_total", "Times that a brain began to explore anew after a slump.",
           counts.reheats, labels);
  page.Add("mhics_learned_outcome",
           "Mean of what brains measure of their learned play: reward in a game hour, or a need.",
           counts.means.learned, labels);
  page.Add("mhics_baseline_outcome", "The same for their archetype's rules alone.",
           counts.means.baseline, labels);
  page.Add("mhics_lead_confidence_ratio",
           "Mean confidence of brains that their learned play beats their baseline.",
           counts.means.confidence, labels);
}

void AddGroup(const ArchetypeSpec& spec, const GroupCounts& counts, const Labels& labels,
              Page& page) {
  page.Add("mhics_npc_frames_total", "NPC frames that brains took in.", counts.npc_frames, labels);
  page.Add("mhics_npc_game_seconds_total", "Game time played, summed over NPCs.",
           counts.npc_seconds, labels);
  page.Add("mhics_decisions_total", "NPC frames in which a brain chose anew.", counts.decisions,
           labels);
  page.Add("mhics_exploratory_decisions_total", "Decisions in which noise changed a choice.",
           counts.explorations, labels);
  page.Add("mhics_action_switches_total", "Running actions that lost to another choice.",
           counts.switches, labels);
  page.Add("mhics_clock_fault_frames_total",
           "NPC frames that taught nothing because the clock keeps jumping.", counts.clock_faults,
           labels);
  page.Add("mhics_baseline_game_seconds_total",
           "Game time played by the archetype's rules alone, summed over NPCs.",
           counts.baseline_seconds, labels);
  page.Add("mhics_fallbacks_total",
           "Times that a brain's learned play proved worse than its baseline.", counts.fallbacks,
           labels);
  page.Add("mhics_watched_frames_total", "NPC frames in which the game's own AI was in charge.",
           counts.watched, labels);
  page.Add("mhics_agreed_frames_total", "Those in which the brain would have done the same.",
           counts.agreed, labels);
  page.Add("mhics_encounters_won_total", "Encounters that NPCs won.", counts.wins, labels);
  page.Add("mhics_encounters_lost_total", "Encounters that NPCs lost.", counts.losses, labels);
  page.Add("mhics_sampled_game_seconds_total", "Game time played, as estimated from a sample.",
           counts.sampled_seconds, labels);
  page.Add("mhics_trial_game_seconds_total", "The part of that time that went to trials.",
           counts.trial_seconds, labels);
  page.Add("mhics_skill_game_seconds_total", "That time, times the skill at which it was played.",
           counts.skill_seconds, labels);
  page.Add("mhics_racing_game_seconds_total", "That time, times the variations on trial.",
           counts.racing_seconds, labels);
  page.Add("mhics_adopted_game_seconds_total", "That time, times the variations adopted.",
           counts.adopted_seconds, labels);
  for (size_t m = 0; m < counts.motivations.size(); ++m) {
    AddMotivation(counts.motivations[m], With(labels, "motivation", spec.motivations[m].name),
                  page);
  }
  for (size_t a = 0; a < counts.actions.size(); ++a) {
    const Labels action = With(labels, "action", spec.actions[a].name);
    page.Add("mhics_action_starts_total", "Times that an action was started.",
             counts.actions[a].starts, action);
    page.Add("mhics_action_game_seconds_total",
             "Game time for which an action ran, summed over NPCs.", counts.actions[a].seconds,
             action);
  }
}

void AddBrains(const HostStats& stats, Page& page) {
  page.Add("mhics_resident_brains", "Brains in memory.", stats.resident_brains);
  page.Add("mhics_resident_bytes", "Memory of those brains, as of their last saves.",
           stats.resident_bytes);
  page.Add("mhics_attached_brains", "Brains that streams drive.", stats.attached_brains);
  page.Add("mhics_brains_created_total", "Brains made for new ids.", stats.created);
  page.Add("mhics_brain_loads_total", "Brains read from the store.", stats.loaded);
  page.Add("mhics_brain_load_failures_total", "Reads of a brain that failed.", stats.load_failures);
  page.Add("mhics_brain_evictions_total", "Idle brains dropped from memory.", stats.evicted);
  page.Add("mhics_brains_expired_total", "Brains deleted by their archetype's expire_after.",
           stats.expired);
}

void AddRollouts(const Catalog& catalog, Page& page) {
  for (const ArchetypeVersion* version : catalog.Latest()) {
    const v1::RolloutReport report = RolloutAsSeenHere(*version);
    const bool runs = report.state() == v1::RolloutReport::STATE_RUNNING;
    const Labels labels = {{"archetype", version->archetype->name()}};
    page.Add("mhics_rollout_share_ratio", "The share of spawns in a rollout; 0 if none runs.",
             runs ? report.share() : 0, labels);
    page.Add("mhics_rollout_lead", "Its trained brain's lead on this server, in standard errors.",
             runs ? report.lead() : 0, labels);
    page.Add("mhics_rollout_failed", "1 if the last rollout proved worse, and undid itself.",
             report.state() == v1::RolloutReport::STATE_FAILED, labels);
  }
}

void AddSaves(const MetricSources& sources, Page& page) {
  const HostStats& stats = sources.host.stats();
  page.Add("mhics_brain_saves_total", "Brains written to the store.", stats.saved);
  page.Add("mhics_saved_bytes_total", "Bytes of those saves, most of which are deltas.",
           stats.saved_bytes);
  page.Add("mhics_store_commits_total", "Synced commits of brains.", stats.commits);
  page.Add("mhics_store_commit_failures_total", "Commits of brains that failed.",
           stats.commit_failures);
  const auto now = std::chrono::steady_clock::now();
  page.Add("mhics_oldest_unsaved_change_age_seconds",
           "No change that is older than this has yet to be saved.",
           Seconds(now - std::min(now, stats.saved_until.load())).count());
  page.Add("mhics_save_interval_seconds", "The longest that a change should wait to be saved.",
           sources.save_interval.count());

  const StoreStats store = sources.store.Stats();
  page.Add("mhics_store_size_bytes", "Size of the store, with its snapshots.", store.bytes);
  page.Add("mhics_store_write_stalls_total", "Times that the store began to hold writes back.",
           store.write_stalls);
  page.Add("mhics_store_write_stalled", "1 while the store holds writes back.",
           store.write_stalled);
  page.Add("mhics_store_failing", "1 while writes fail, or saves are long overdue.",
           sources.host.StorageFailing());
  page.Add("mhics_store_damaged", "1 once the store has come upon a damaged file.", store.damaged);
  page.Add("mhics_damaged_brains", "Stored brains that were found damaged, and are not yet mended.",
           sources.host.loader().damaged().size());
}

void AddSnapshots(const MetricSources& sources, Page& page) {
  const SnapshotStats& stats = sources.snapshots;
  page.Add("mhics_snapshots_total", "Snapshots made.", stats.made);
  page.Add("mhics_snapshot_failures_total", "Snapshots that failed.", stats.failed);
  page.Add("mhics_last_snapshot_timestamp_seconds",
           "When the newest snapshot was begun, in Unix time; 0 if there is none.",
           Seconds(std::chrono::milliseconds(stats.last_success_unix_ms.load())).count());
  page.Add("mhics_snapshot_interval_seconds",
           "Time between scheduled snapshots; 0 if there is no schedule.",
           sources.snapshot_interval.count());
}

void AddAccess(const Gate& gate, Page& page) {
  page.Add("mhics_access_refusals_total", "Calls refused for a missing or wrong token.",
           gate.audit_log().refusals());
  page.Add("mhics_audit_log_failures_total", "Writes to the audit log that failed.",
           gate.audit_log().failures());
  const std::shared_ptr<const Tls> tls = gate.tls();
  page.Add("mhics_tls_certificate_expiry_timestamp_seconds",
           "When the certificate in use expires, in Unix time; 0 without TLS.",
           tls == nullptr ? 0 : tls->expiry_unix_seconds);
}

void AddCluster(const Node& node, Page& page) {
  const Lease::View view = node.lease().view();
  const ClusterStats& stats = node.stats();
  page.Add("mhics_cluster_nodes", "Nodes with a lease, as of this one's last renewal.", view.nodes);
  page.Add("mhics_cluster_database_up", "1 if the last renewal succeeded.", view.outage.ok());
  page.Add("mhics_cluster_synchronous_standby", "1 if the database's commits wait for a standby.",
           view.synchronous_standby);
  page.Add("mhics_cluster_lease_age_seconds", "Time since the lease was last renewed.",
           Seconds(node.lease().age()).count());
  page.Add("mhics_cluster_lease_seconds", "The flag --cluster-lease.",
           node.options().lease.count());
  page.Add("mhics_cluster_grace_seconds", "The flag --cluster-grace.",
           node.options().grace.count());
  page.Add("mhics_cluster_lease_lapses_total", "Renewals that came after the lease had run out.",
           view.lapses);
  page.Add("mhics_cluster_claims_total", "Brains and members that this node claimed.",
           stats.claims);
  page.Add("mhics_cluster_claim_failures_total",
           "Claims that failed, but not because a stream has the NPC.", stats.claim_failures);
  page.Add("mhics_cluster_waiting_claims",
           "Claims that wait for another node, or for its lease to run out.", stats.waiting_claims);
  page.Add("mhics_cluster_handovers_total", "Brains and members that this node handed to another.",
           stats.handovers);
  page.Add("mhics_cluster_fenced_total",
           "Brains and members that were claimed from this node unasked.", stats.fenced);
  page.Add("mhics_cluster_guest_brains", "Copies of shared brains that other nodes keep.",
           stats.guests);
  page.Add("mhics_cluster_checkpoints_total", "Brains written to the working store.",
           stats.checkpoints);
  page.Add("mhics_cluster_checkpoint_failures_total", "Writes to the working store that failed.",
           stats.checkpoint_failures);
  page.Add("mhics_cluster_recovered_brains_total",
           "Brains that the working store gave the database at the start.", stats.recovered);
  page.Add("mhics_cluster_table_bytes", "The size of the database's table of brains.",
           stats.table_bytes);
}

}  // namespace

MetricFamilies LearningFamilies(std::span<const ArchetypeTotals> archetypes) {
  Page page;
  for (const ArchetypeTotals& totals : archetypes) {
    const ArchetypeSpec& spec = totals.archetype->spec();
    const Labels labels = {{"archetype", spec.name}};
    page.Add("mhics_exploration_setting", "The archetype's learning.exploration.",
             spec.learning.exploration, labels);
    page.Add("mhics_control_group_ratio", "The archetype's learning.control_group.",
             spec.learning.control_group, labels);
    if (spec.difficulty_target) {
      page.Add("mhics_difficulty_target_ratio", "The share of encounters that it should win.",
               *spec.difficulty_target, labels);
    }
    for (const MotivationSpec& motivation : spec.motivations) {
      page.Add("mhics_motivation_info",
               "1, with whether a motivation's signal is a score or a need.", 1,
               With(With(labels, "motivation", motivation.name), "signal",
                    motivation.signal == Signal::kNeed ? "need" : "score"));
    }
    for (size_t group = 0; group < totals.groups.size(); ++group) {
      AddGroup(spec, totals.groups[group], With(labels, "group", kGroupNames[group]), page);
    }
  }
  return page.Take();
}

MetricFamilies ServiceFamilies(const MetricSources& sources) {
  Page page;
  AddBrains(sources.host.stats(), page);
  page.Add("mhics_shedding", "1 while the server is overloaded, and puts off refits and trials.",
           sources.host.load_watch().shedding());
  page.Add("mhics_shed_frames_total", "Frames answered meanwhile.",
           sources.host.load_watch().frames_shed());
  page.Add("mhics_decision_log_bytes", "Memory of the decision log.",
           sources.host.decision_log().bytes());
  page.Add("mhics_decision_log_span_seconds", "For how long back it has every decision.",
           sources.host.decision_log().span_seconds());
  AddRollouts(sources.host.catalog(), page);
  AddSaves(sources, page);
  AddSnapshots(sources, page);
  if (sources.gate != nullptr) AddAccess(*sources.gate, page);
  if (sources.descriptors != nullptr) {
    page.Add("mhics_connection_refusals_total", "Connections refused for lack of file descriptors.",
             sources.descriptors->refusals());
  }
  if (sources.node != nullptr) AddCluster(*sources.node, page);
  return page.Take();
}

}  // namespace mhics
