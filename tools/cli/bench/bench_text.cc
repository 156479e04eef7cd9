#include "mhics/tools/cli/bench/bench_text.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "mhics/tools/cli/common/table.h"

namespace mhics::cli {
namespace {

using bench::Figures;
using bench::LoadFigures;

// The rest of a core is for the frames that cost more than the mean.
constexpr double kSizingShareOfACore = 0.7;

// One of the figures that sum a run up.
struct Headline {
  bool bytes() const { return std::string_view(key).ends_with("_bytes"); }

  const char* key;
  const char* meaning;
  double value;
};

double BytesForABrain(const LoadFigures& load) {
  return (load.peak_bytes - load.idle_bytes) / load.brains;
}

std::vector<Headline> Headlines(const Figures& figures) {
  std::vector<Headline> headlines;
  const auto& typical = figures.typical;
  const auto& worst = figures.worst;
  if (typical) {
    headlines.push_back({"typical_ratio", "CPU against the baseline, a tenth changing",
                         typical->server_cpu_us / typical->baseline_cpu_us});
  }
  if (worst) {
    headlines.push_back(
        {"worst_ratio", "The same, all changing", worst->server_cpu_us / worst->baseline_cpu_us});
  }
  if (typical || worst) {
    const LoadFigures& one = typical ? *typical : *worst;
    const LoadFigures& other = worst ? *worst : *typical;
    headlines.push_back({"brain_bytes", "Resident memory of a mature brain",
                         std::max(BytesForABrain(one), BytesForABrain(other))});
    headlines.push_back(
        {"stored_bytes", "A stored mature brain", std::max(one.stored_bytes, other.stored_bytes)});
  }
  if (typical) {
    headlines.push_back(
        {"hourly_write_bytes", "Disk writes for it in an hour of play", typical->written_bytes});
  }
  if (const auto& grown = figures.grown) {
    headlines.push_back({"grown_ratio", "typical_ratio, for brains as they grow",
                         grown->server_cpu_us / grown->baseline_cpu_us});
    headlines.push_back({"grown_bytes", "Resident memory of such a brain", BytesForABrain(*grown)});
    headlines.push_back(
        {"grown_write_bytes", "Disk writes for it in an hour of play", grown->written_bytes});
  }
  if (figures.resting) {
    headlines.push_back({"resting_write_bytes", "Disk writes in an hour for a frozen NPC at rest",
                         figures.resting->written_bytes});
  }
  if (figures.patched_attach_ratio) {
    headlines.push_back({"patched_attach_ratio", "Attaching after 300 patches, against none",
                         *figures.patched_attach_ratio});
  }
  if (const auto& burst = figures.burst) {
    headlines.push_back({"burst_memory_ratio", "Memory in a burst of spawns, against the budget",
                         burst->budget_ratio});
    headlines.push_back(
        {"spawn_disk_bytes", "Disk for an NPC that lived three frames", burst->disk_bytes});
    headlines.push_back(
        {"reclaimed_share", "What deleting them all gave back", burst->deleted_share});
  }
  if (figures.frozen) {
    headlines.push_back({"frozen_bytes", "Resident memory of a frozen NPC",
                         std::max(figures.frozen->on_archetype, figures.frozen->on_promoted)});
  }
  if (figures.one_npc) {
    headlines.push_back({"round_trip_ratio", "One NPC's median, against the baseline",
                         figures.one_npc->server.p50 / figures.one_npc->baseline.p50});
  }
  if (typical && figures.unsaved) {
    headlines.push_back({"saving_p99_ratio", "p99 while saving, against not saving",
                         typical->server.p99 / figures.unsaved->server.p99});
  }
  if (typical && figures.scale) {
    headlines.push_back({"scale_ratio", "CPU with ten times the brains",
                         figures.scale->server_cpu_us / typical->server_cpu_us});
  }
  if (const auto& threads = figures.typical_threads) {
    headlines.push_back({"typical_speedup", "Two threads against one, a tenth changing",
                         threads->two_threads / threads->one_thread});
  }
  if (const auto& threads = figures.worst_threads) {
    headlines.push_back(
        {"worst_speedup", "The same, all changing", threads->two_threads / threads->one_thread});
  }
  if (const auto& threads = figures.crowd_threads) {
    headlines.push_back({"crowd_speedup", "The same, for members of one brain",
                         threads->two_threads / threads->one_thread});
  }
  return headlines;
}

std::vector<std::pair<const char*, LoadFigures>> Loads(const Figures& figures) {
  std::vector<std::pair<const char*, LoadFigures>> loads;
  if (figures.typical) loads.emplace_back("typical", *figures.typical);
  if (figures.worst) loads.emplace_back("worst", *figures.worst);
  if (figures.unsaved) loads.emplace_back("unsaved", *figures.unsaved);
  if (figures.grown) loads.emplace_back("grown", *figures.grown);
  if (figures.scale) loads.emplace_back("scale", *figures.scale);
  return loads;
}

std::string Decimals(double number, int places) { return absl::StrFormat("%.*f", places, number); }

void PrintHeadlines(const Figures& figures, std::ostream& out) {
  TextTable table({{"Figure"}, {""}, {"Measured", kRight}});
  for (const Headline& headline : Headlines(figures)) {
    table.AddRow({headline.key, headline.meaning,
                  headline.bytes()
                      ? Decimals(headline.value / 1000, headline.value < 1000 ? 2 : 1) + " KB"
                      : Decimals(headline.value, 2)});
  }
  table.Print(out);
}

void PrintLoads(const Figures& figures, std::ostream& out) {
  TextTable costs({{"Load"},
                   {"Service"},
                   {"CPU us/NPC", kRight},
                   {"p50 ms", kRight},
                   {"p90 ms", kRight},
                   {"p99 ms", kRight},
                   {"max ms", kRight}});
  const auto add = [&](const char* load, const char* service, const std::string& cpu,
                       const bench::Latency& latency) {
    costs.AddRow({load, service, cpu, Decimals(latency.p50, 3), Decimals(latency.p90, 3),
                  Decimals(latency.p99, 3), Decimals(latency.max, 3)});
  };
  TextTable checks({{"Load"},
                    {"Brains", kRight},
                    {"Resident MB", kRight},
                    {"Deciding", kRight},
                    {"Saves/10 s", kRight},
                    {"New rules/h", kRight},
                    {"Rules", kRight}});
  for (const auto& [name, load] : Loads(figures)) {
    add(name, "mhics", Decimals(load.server_cpu_us, 2), load.server);
    add("", "baseline", Decimals(load.baseline_cpu_us, 2), load.baseline);
    checks.AddRow({name, absl::StrCat(load.brains), Decimals(load.peak_bytes / 1e6, 0),
                   Decimals(100 * load.decided_share, 0) + "%", Decimals(load.saves_per_brain, 2),
                   Decimals(load.rules_made, 0),
                   Decimals(load.rules_at_start, 0) + " to " + Decimals(load.rules_at_end, 0)});
  }
  if (figures.one_npc) {
    add("one NPC", "mhics", "", figures.one_npc->server);
    add("", "baseline", "", figures.one_npc->baseline);
  }
  costs.Print(out << '\n');
  checks.Print(out << '\n');
  out << absl::StrFormat("\nOf a soldier's discovered rules, %.0f%% match at a time.\n",
                         100 * figures.match_share);
}

void PrintSizing(const LoadFigures& typical, const LoadFigures& worst, std::ostream& out) {
  // Decisions, learning and saves go by game time under the typical load, so only the rate that
  // was measured is exact. Higher rates hold more NPCs than this says.
  TextTable table(
      {{"Frames a second", kRight}, {"NPCs a core, typical", kRight}, {"worst", kRight}});
  for (const int rate : {10, 20, 30, 60}) {
    const auto npcs = [&](const LoadFigures& load) {
      return Decimals(100 * std::floor(kSizingShareOfACore * 1e4 / load.server_cpu_us / rate), 0);
    };
    table.AddRow({absl::StrCat(rate), npcs(typical), npcs(worst)});
  }
  table.Print(out << '\n');
}

void PrintWorld(const bench::WorldFigures& world, std::ostream& out) {
  out << absl::StrFormat(
      "\nA live world of %d learning NPCs at 10 frames a second, nine in ten of them quiet:\n"
      "  played %.1f%% of the frames that were due, with p50 %.1f ms, p99 %.1f ms and at most %.1f "
      "ms\n"
      "  took %.2f cores in the game, and %.2f cores and %.0f MB in the server\n"
      "  sent %.1f%% of NPC frames, decided %.2f%% locally, and shed in %.1f%% of frames\n"
      "  wrote %.2f MB for an NPC in an hour\n",
      world.npcs, 100 * world.pace, world.latency.p50, world.latency.p99, world.latency.max,
      world.game_cores, world.server_cores, world.resident_bytes / 1e6, 100 * world.sent_share,
      100 * world.local_share, 100 * world.shed_share, world.written_bytes / 1e6);
}

void PrintYear(std::span<const bench::Season> year, std::ostream& out) {
  TextTable table({{"Day", kRight},
                   {"Spawns", kRight},
                   {"Patches", kRight},
                   {"Disk MB", kRight},
                   {"Resident MB", kRight},
                   {"Start-up s", kRight}});
  for (const bench::Season& season : year) {
    table.AddRow({absl::StrCat(season.last_day), Decimals(season.spawns, 0),
                  absl::StrCat(season.patches), Decimals(season.disk_bytes / 1e6, 0),
                  Decimals(season.resident_bytes / 1e6, 0), Decimals(season.start_seconds, 2)});
  }
  table.Print(out << '\n');
}

nlohmann::ordered_json LatencyJson(const bench::Latency& latency) {
  return {{"p50", latency.p50}, {"p90", latency.p90}, {"p99", latency.p99}, {"max", latency.max}};
}

nlohmann::ordered_json LoadJson(const LoadFigures& load) {
  return {{"brains", load.brains},
          {"frames", load.frames},
          {"pace", load.pace},
          {"server_cpu_us", load.server_cpu_us},
          {"baseline_cpu_us", load.baseline_cpu_us},
          {"server_ms", LatencyJson(load.server)},
          {"baseline_ms", LatencyJson(load.baseline)},
          {"idle_bytes", load.idle_bytes},
          {"peak_bytes", load.peak_bytes},
          {"stored_bytes", load.stored_bytes},
          {"written_bytes_per_hour", load.written_bytes},
          {"decided_share", load.decided_share},
          {"saves_per_10_seconds", load.saves_per_brain},
          {"rules_made_per_hour", load.rules_made},
          {"rules_at_start", load.rules_at_start},
          {"rules_at_end", load.rules_at_end}};
}

}  // namespace

void PrintBenchTables(const bench::Plan& plan, const Figures& figures, std::ostream& out) {
  out << absl::StrFormat("%d brains, %d NPCs a frame, --frame-threads %d\n\n", plan.brains,
                         plan.npcs_per_frame, plan.frame_threads);
  if (!Headlines(figures).empty()) PrintHeadlines(figures, out);
  if (!Loads(figures).empty()) PrintLoads(figures, out);
  if (figures.typical && figures.worst) PrintSizing(*figures.typical, *figures.worst, out);
  if (figures.world) PrintWorld(*figures.world, out);
  if (!figures.year.empty()) PrintYear(figures.year, out);
  for (const std::string& note : figures.notes) out << '\n' << note << '\n';
}

void PrintBenchJson(const bench::Plan& plan, const Figures& figures, std::ostream& out) {
  nlohmann::ordered_json json;
  for (const Headline& headline : Headlines(figures)) {
    json[headline.key] = headline.bytes() ? nlohmann::ordered_json(std::llround(headline.value))
                                          : nlohmann::ordered_json(headline.value);
  }
  json["plan"] = {{"brains", plan.brains},
                  {"npcs_per_frame", plan.npcs_per_frame},
                  {"seconds", plan.seconds},
                  {"frame_threads", plan.frame_threads}};
  json["soldier"] = {{"match_share", figures.match_share}};
  for (const auto& [name, load] : Loads(figures)) json["loads"][name] = LoadJson(load);
  if (figures.one_npc) {
    json["one_npc"] = {{"server_ms", LatencyJson(figures.one_npc->server)},
                       {"baseline_ms", LatencyJson(figures.one_npc->baseline)}};
  }
  if (figures.frozen) {
    json["frozen"] = {{"npcs", figures.frozen->npcs},
                      {"on_archetype_bytes", figures.frozen->on_archetype},
                      {"on_promoted_bytes", figures.frozen->on_promoted}};
  }
  for (const auto& [name, threads] :
       {std::pair{"typical", figures.typical_threads}, std::pair{"worst", figures.worst_threads},
        std::pair{"crowd", figures.crowd_threads}}) {
    if (!threads) continue;
    json["npc_frames_per_second"][name] = {{"one_thread", threads->one_thread},
                                           {"two_threads", threads->two_threads}};
  }
  if (const auto& world = figures.world) {
    json["world"] = {{"npcs", world->npcs},
                     {"pace", world->pace},
                     {"latency_ms", LatencyJson(world->latency)},
                     {"game_cores", world->game_cores},
                     {"server_cores", world->server_cores},
                     {"sent_share", world->sent_share},
                     {"local_share", world->local_share},
                     {"shed_share", world->shed_share},
                     {"resident_bytes", world->resident_bytes},
                     {"written_bytes_per_hour", world->written_bytes}};
  }
  for (const bench::Season& season : figures.year) {
    json["year"].push_back({{"day", season.last_day},
                            {"spawns", season.spawns},
                            {"patches", season.patches},
                            {"disk_bytes", season.disk_bytes},
                            {"resident_bytes", season.resident_bytes},
                            {"start_seconds", season.start_seconds}});
  }
  json["notes"] = figures.notes;
  out << json.dump(2) << '\n';
}

}  // namespace mhics::cli
