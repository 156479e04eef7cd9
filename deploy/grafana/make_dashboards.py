#!/usr/bin/env python3
"""Writes dashboards/*.json. Change the dashboards here, and run this again."""

import json
from pathlib import Path
from typing import Any

Json = dict[str, Any]
Queries = dict[str, str]  # By legend.

FOLDER = Path(__file__).resolve().parent / "dashboards"
SOURCE = {"type": "prometheus", "uid": "${datasource}"}
COLUMNS = 24


def panel(kind: str, title: str, description: str, unit: str, queries: Queries) -> Json:
    instant = kind == "stat"
    targets = [
        {"refId": chr(ord("A") + i), "expr": expr, "legendFormat": legend, "instant": instant,
         "range": not instant}
        for i, (legend, expr) in enumerate(queries.items())
    ]
    return {"type": kind, "title": title, "description": description, "datasource": SOURCE,
            "targets": targets, "fieldConfig": {"defaults": {"unit": unit}, "overrides": []}}


def stat(title: str, description: str, unit: str, queries: Queries, color: str = "text",
         steps: dict[float, str] | None = None, empty: str = "No data") -> Json:
    """Numbers in `color`, or in the color of the highest of `steps` that they reach."""
    made = panel("stat", title, description, unit, queries)
    thresholds = [{"value": v, "color": c} for v, c in [(None, color), *(steps or {}).items()]]
    made["fieldConfig"]["defaults"] |= {
        "noValue": empty, "color": {"mode": "thresholds"},
        "thresholds": {"mode": "absolute", "steps": thresholds}}
    made["options"] = {
        "colorMode": "background" if steps else "none", "graphMode": "none",
        "textMode": "value_and_name" if any(queries) else "value",
        "reduceOptions": {"calcs": ["lastNotNull"]}}
    return made


def plot(title: str, description: str, unit: str, queries: Queries, stack: bool = False) -> Json:
    made = panel("timeseries", title, description, unit, queries)
    made["fieldConfig"]["defaults"]["custom"] = {
        "lineWidth": 2, "fillOpacity": 60 if stack else 0, "showPoints": "never",
        "stacking": {"mode": "normal" if stack else "none"}}
    if any("{{group}}" in legend for legend in queries):
        made["fieldConfig"]["overrides"].append({
            "matcher": {"id": "byRegexp", "options": "/.*\\(control\\)$/"},
            "properties": [{"id": "custom.lineStyle", "value": {"fill": "dash", "dash": [8, 8]}}]})
    made["options"] = {
        "legend": {"showLegend": True, "displayMode": "list", "placement": "bottom", "calcs": []},
        "tooltip": {"mode": "multi", "sort": "desc"}}
    return made


def label_variable(label: str, series: str) -> Json:
    return {"type": "query", "name": label, "label": label.title(), "datasource": SOURCE,
            "query": f"label_values({series}, {label})", "refresh": 2, "multi": True,
            "includeAll": True, "allValue": ".+", "current": {"text": "All", "value": "$__all"}}


def dashboard(title: str, since: str, variables: list[Json], rows: list[list[Json]]) -> Json:
    panels: list[Json] = []
    top = 0
    for row in rows:
        width = COLUMNS // len(row)
        height = 5 if row[0]["type"] == "stat" else 9
        for i, made in enumerate(row):
            place = {"x": i * width, "y": top, "w": width, "h": height}
            panels.append({"id": len(panels) + 1, "gridPos": place, **made})
        top += height
    source = {"type": "datasource", "name": "datasource", "label": "Prometheus",
              "query": "prometheus"}
    return {"uid": f"mhics-{title.lower()}", "title": f"mhics {title}", "tags": ["mhics"],
            "schemaVersion": 39, "graphTooltip": 1, "refresh": "30s",
            "time": {"from": f"now-{since}", "to": "now"},
            "templating": {"list": [source, *variables]}, "panels": panels}


def learning() -> Json:
    group = "archetype, group"
    motivation = "archetype, group, motivation"
    mine = 'archetype=~"$archetype"'
    learners = f'{mine}, group="learning"'
    controls = f'{mine}, group="control"'

    def pace(name: str, by: str, which: str, offset: str = "") -> str:
        return f"sum by ({by}) (rate(mhics_{name}_total{{{which}}}[$window]{offset}))"

    def played(which: str, offset: str = "") -> str:
        return f"({pace('npc_game_seconds', group, which, offset)} > 0)"

    def per_second(name: str, by: str, which: str, offset: str = "") -> str:
        return (f"{pace(name, by, which, offset)}"
                f" / on ({group}) group_left () {played(which, offset)}")

    def reward(which: str, offset: str = "", sign: str = "-") -> str:
        gained = per_second("reward_gained", motivation, which, offset)
        return f"({gained} {sign} {per_second('reward_lost', motivation, which, offset)})"

    def mean(name: str, which: str, offset: str = "") -> str:
        # A mean is 0 until its group first plays.
        known = f"mhics_{name}{{{which}}} and ignoring (motivation) mhics_npc_frames_total > 0"
        return (f"(avg by ({motivation}) (avg_over_time(({known})[$window:]{offset}))"
                f" and on ({group}) {played(which, offset)})")

    def advantage(other: str, offset: str = "") -> str:
        """Of the learners over `other`, as in the alert rules."""
        pair = "on (archetype, motivation)"
        lead = f"{reward(learners)} - {pair} {reward(other, offset)}"
        stakes = f"{reward(learners, sign='+')} + {pair} {reward(other, offset, '+')}"
        relief = (f"{mean('motivation_level', other, offset)} - {pair} "
                  f"{mean('motivation_level', learners)}")
        return (f'({lead}) / ({stakes} > 0) and {pair} mhics_motivation_info{{signal="score"}} or '
                f'({relief}) and {pair} mhics_motivation_info{{signal="need"}}')

    def lead() -> str:
        """Of the learned play over the baseline, as the brains themselves measure it."""
        pair = "on (archetype, motivation)"
        learned, baseline = mean("learned_outcome", learners), mean("baseline_outcome", learners)
        share = f"({learned} - {baseline}) / (abs({baseline}) > 0)"
        return (f'({share}) and {pair} mhics_motivation_info{{signal="score"}} or '
                f'-({share}) and {pair} mhics_motivation_info{{signal="need"}}')

    def ratio(part: str, *whole: str) -> str:
        """Among the learners, and only while the whole grows."""
        below = " + ".join(pace(name, "archetype", learners) for name in whole)
        return f"{pace(part, 'archetype', learners)} / ({below} > 0)"

    def sampled(name: str) -> str:
        return ratio(f"{name}_game_seconds", "sampled_game_seconds")

    def gauge(how: str, name: str) -> str:
        return f"{how} by (archetype) (mhics_{name}{{{mine}}})"

    named = "{{archetype}}: {{motivation}}"
    grouped = "{{archetype}} ({{group}})"
    verdict = {-0.05: "blue", 0.05: "green"}
    scale = ("For a score, the lead in reward as a share of all that both sides gained and lost; "
             "for a need, how much lower it is. Green is better, red worse, blue about the same.")
    spans = ["1m", "5m", "15m", "1h", "6h", "1d"]
    window = {"type": "interval", "name": "window", "label": "Average over",
              "query": ",".join(spans), "current": {"text": "15m", "value": "15m"},
              "options": [{"text": s, "value": s, "selected": s == "15m"} for s in spans]}
    variables = [label_variable("archetype", "mhics_control_group_ratio"), window]
    return dashboard("Learning", "6h", variables, [
        [stat("Better than the baseline by", "Brains play some stints by the archetype's rules "
              "alone. This is how much more reward, or less need, their learned play has.",
              "percentunit", {named: lead()}, "red", verdict, "Too early to say"),
         stat("How sure that it is better", "The brains' mean. At 50% there is no telling.",
              "percentunit", {named: mean("lead_confidence_ratio", learners)}, "red",
              {0.05: "blue", 0.95: "green"})],
        [plot("Time played by the baseline", "It falls as the learned play proves better, and is "
              "above 90% for a brain that has fallen back.", "percentunit",
              {"{{archetype}}": per_second("baseline_game_seconds", group, learners)}),
         plot("Fallbacks", "Brains whose learned play proved worse in the last $window.", "short",
              {"{{archetype}}":
               f"sum by (archetype) (increase(mhics_fallbacks_total{{{learners}}}[$window]))"})],
        [stat("Better than the control group?", scale, "percentunit", {named: advantage(controls)},
              "red", verdict, "No control group is playing: set learning.control_group"),
         stat("Better than $window ago?", scale, "percentunit",
              {named: advantage(learners, " offset $window")}, "red", verdict, "Too early to say")],
        [plot("Reward per NPC and game hour", "In the game's units. Higher is better.", "short",
              {named + " ({{group}})": f"3600 * {reward(mine)}"}),
         plot("Motivation levels", "0 is satisfied. Lower is better.", "percentunit",
              {named + " ({{group}})": mean("motivation_level", mine)})],
        [plot("Action mix: learning", "The share of game time for which each action runs. Actions "
              "that use different resources run together.", "percentunit",
              {"{{archetype}}: {{action}}":
               per_second("action_game_seconds", f"{group}, action", learners)}, stack=True),
         plot("Action mix: control", "The same for the control group.", "percentunit",
              {"{{archetype}}: {{action}}":
               per_second("action_game_seconds", f"{group}, action", controls)}, stack=True)],
        [plot("Switches per NPC and game second", "Actions dropped for another before their end. "
              "Above 1, NPCs dither.", "short",
              {grouped: per_second("action_switches", group, mine)}),
         plot("Decisions that noise changed", "It falls as brains grow sure.", "percentunit",
              {grouped: f"{pace('exploratory_decisions', group, mine)}"
                        f" / ({pace('decisions', group, mine)} > 0)"}),
         plot("Settings", "As in each archetype's latest version.", "short",
              {"{{archetype}}: exploration": gauge("max", "exploration_setting"),
               "{{archetype}}: control group": gauge("max", "control_group_ratio")})],
        [plot("Rules per NPC", "Discovery stops at learning.max_rules.", "short",
              {named: mean("rules_per_npc", learners)}),
         plot("Rules made and deleted, per NPC and game hour", "The work of discovery.", "short",
              {f"{named} {verb}": f"3600 * {per_second(f'rules_{verb}', motivation, learners)}"
               for verb in ("made", "deleted")}),
         plot("Reheats per NPC and game hour", "A brain reheats when its reward slumps. Many at "
              "once mean that the game or its players have changed.", "short",
              {named: f"3600 * {per_second('reheats', motivation, learners)}"})],
        [plot("Trials: share of play", "What shared brains spend on racing variations.",
              "percentunit", {"{{archetype}}": sampled("trial")}),
         plot("Trials: variations", "Of the brain that an NPC plays by, on average.", "short",
              {"{{archetype}}: racing": sampled("racing"),
               "{{archetype}}: adopted": sampled("adopted")}),
         plot("Imitation", "Frames in which the brain would have done as the game's AI did.",
              "percentunit", {"{{archetype}}": ratio("agreed_frames", "watched_frames")})],
        [plot("Rollouts", "The share of spawns with the trained brain; 0 if no rollout runs.",
              "percentunit", {"{{archetype}}": gauge("max", "rollout_share_ratio")}),
         plot("A rollout's lead", "In standard errors, on the server where it is least. At -3.5 it "
              "undoes itself.", "short", {"{{archetype}}": gauge("min", "rollout_lead")}),
         plot("Difficulty", "Skill is steered until the wins meet the target.", "percentunit",
              {"{{archetype}}: wins": ratio("encounters_won", "encounters_won", "encounters_lost"),
               "{{archetype}}: target": gauge("max", "difficulty_target_ratio"),
               "{{archetype}}: skill": f"{sampled('skill')} and on (archetype) "
                                       f"{gauge('max', 'difficulty_target_ratio')}"})],
    ])


def series(name: str) -> str:
    return f'mhics_{name}{{instance=~"$instance"}}'


def total(name: str) -> str:
    return f"sum({series(name)})"


def rate(name: str, by: str = "") -> str:
    return f"sum by ({by}) (rate({series(name)}[$__rate_interval]))"


def lately(*names: str) -> str:
    return " + ".join(f"sum(increase({series(name)}[1h]))" for name in names)


def operations() -> Json:
    def latency(quantile: float) -> str:
        # The comparison drops the NaN of a time without frames.
        return f"histogram_quantile({quantile}, {rate('frame_duration_seconds_bucket', 'le')}) >= 0"

    unsaved = series("oldest_unsaved_change_age_seconds")
    interval = series("save_interval_seconds")
    return dashboard("Operations", "1h", [label_variable("instance", 'up{job="mhics"}')], [
        [stat("Servers up", "Those that answered the last scrape.", "percentunit",
              {"": 'avg(up{job="mhics", instance=~"$instance"})'}, "red", {1: "green"}),
         stat("Frame time, 99th percentile", "From arrival until the reply is ready.", "s",
              {"": latency(0.99)}, "green", {0.01: "orange", 0.025: "red"}, "No frames"),
         stat("Errors a second", "That games were answered.", "short",
              {"": rate("errors_total")}, "green", {0.001: "orange"}),
         stat("Saves overdue by", "The oldest unsaved change's age, less --save-interval.", "s",
              {"": f"clamp_min(max({unsaved} - {interval}), 0)"}, "green",
              {5: "orange", 30: "red"}),
         stat("Storage failures, last hour", "Of commits, loads and snapshots.", "short",
              {"": lately("store_commit_failures_total", "brain_load_failures_total",
                          "snapshot_failures_total")}, "green", {0.5: "red"}),
         stat("Newest snapshot's age", "On the server where it is oldest.", "s",
              {"": f"time() - min({series('last_snapshot_timestamp_seconds')} > 0)"},
              empty="No snapshot")],
        [plot("Frames a second", "A frame holds any number of NPC frames.", "short",
              {"frames": rate("frames_total"), "NPC frames": rate("npc_frames_total"),
               "answered as loading": rate("loading_replies_total"),
               "frames with learning put off": rate("shed_frames_total")}),
         plot("Frame time", "From arrival until the reply is ready.", "s",
              {"median": latency(0.5), "99th percentile": latency(0.99)}),
         plot("Errors a second", "That games were answered, by cause.", "short",
              {"{{cause}}": rate("errors_total", "cause")})],
        [plot("Streams", "Many opened and few open means that games reconnect.", "short",
              {"open": total("open_streams"), "opened a minute": f"60 * {rate('streams_total')}"}),
         plot("Brains", "Resident brains are in memory; streams drive the attached.", "short",
              {"resident": total("resident_brains"), "attached": total("attached_brains")}),
         plot("Size", "Brains in memory, and the store with its snapshots.", "bytes",
              {"resident brains": total("resident_bytes"), "store": total("store_size_bytes")})],
        [plot("Oldest unsaved change", "At most this much would be lost in a crash.", "s",
              {"age": f"max({unsaved})", "save interval": f"max({interval})"}),
         plot("Brains a second", "Many loads and evictions call for a larger --memory-budget.",
              "short", {"saved": rate("brain_saves_total"), "loaded": rate("brain_loads_total"),
                        "evicted": rate("brain_evictions_total"),
                        "created": rate("brains_created_total"),
                        "expired": rate("brains_expired_total")}),
         plot("Bytes saved", "Of brains.", "Bps", {"saved": rate("saved_bytes_total")})],
        [plot("Store trouble", "RocksDB stalls writes when the disk cannot keep up.", "short",
              {"servers stalled": total("store_write_stalled"),
               "stalls in the last hour": lately("store_write_stalls_total"),
               "failed commits in the last hour": lately("store_commit_failures_total")}),
         plot("Snapshots in the last hour", "Scheduled, automatic and asked for.", "short",
              {"made": lately("snapshots_total"), "failed": lately("snapshot_failures_total")}),
         plot("Reach of the decision log", "For longer, raise --decision-log.", "s",
              {"{{instance}}": series("decision_log_span_seconds")})],
    ])


def cluster() -> Json:
    node = "{{instance}}"
    left = f"{series('cluster_grace_seconds')} - {series('cluster_lease_age_seconds')}"
    return dashboard("Cluster", "1h", [label_variable("instance", "mhics_cluster_nodes")], [
        [stat("Nodes with a lease", "As the database has them.", "short",
              {"": f"max({series('cluster_nodes')})"}),
         stat("Nodes that reach the database", "Of those that answered the last scrape.",
              "percentunit", {"": f"avg({series('cluster_database_up')})"}, "red", {1: "green"}),
         stat("Grace left", "Without the database, a node ends its streams after this long.", "s",
              {"": f"clamp_min(min({left}), 0)"}),
         stat("Synchronous standby", "Without one, a failover of the database can lose saves.",
              "bool_yes_no", {"": f"min({series('cluster_synchronous_standby')})"}, "orange",
              {1: "green"}),
         stat("Brains fenced, last hour", "Claimed from a node that had lost its lease.", "short",
              {"": lately("cluster_fenced_total")}, "green", {0.5: "red"}),
         stat("Table of brains", "It should level off.", "bytes",
              {"": f"max({series('cluster_table_bytes')})"})],
        [plot("Attached brains", "A brain follows its stream, so games decide the balance.",
              "short", {node: series("attached_brains")}, stack=True),
         plot("Claims a second", "A handover is a claim that another node had to agree to.",
              "short", {"claims": rate("cluster_claims_total"),
                        "handovers": rate("cluster_handovers_total"),
                        "failed": rate("cluster_claim_failures_total")}),
         plot("Waiting claims and guests", "Claims wait for another node, or for its lease. Guests "
              "are copies of shared brains, whose members teach nothing that lasts.", "short",
              {"waiting": total("cluster_waiting_claims"),
               "guests": total("cluster_guest_brains")})],
        [plot("Time since the last renewal", "Above the lease, others may claim the node's brains.",
              "s", {node: series("cluster_lease_age_seconds"),
                    "lease": f"min({series('cluster_lease_seconds')})"}),
         plot("Brains written a second", "To the database, and to the nodes' own disks.", "short",
              {"database": rate("brain_saves_total"),
               "working stores": rate("cluster_checkpoints_total"),
               "failed writes to working stores": rate("cluster_checkpoint_failures_total")}),
         plot("Size of the table of brains", "If it keeps growing, vacuum is held up or too slow.",
              "bytes", {"table": f"max({series('cluster_table_bytes')})"})],
    ])


def files() -> dict[Path, str]:
    return {FOLDER / f"{make.__name__}.json": json.dumps(make(), indent=2) + "\n"
            for make in (learning, operations, cluster)}


if __name__ == "__main__":
    for path, text in files().items():
        path.write_text(text)
