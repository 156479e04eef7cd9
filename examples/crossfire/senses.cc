#include "senses.h"

#include <algorithm>
#include <cmath>

namespace crossfire {
namespace {

constexpr int kSight = 12;
constexpr size_t kMostTargets = 6;
constexpr int kClose = 2;

double Percent(Object body, IntProperty part, IntProperty whole) {
  return 100.0 * body.Get(part) / std::max(1, body.Get(whole));
}

bool HasSpells(Object body) {
  return body.Is(kCastSpell) || body.Is(kReadyScroll) || body.Is(kReadyWand);
}

bool HasMissiles(Object body) { return body.Is(kReadyBow) || body.Is(kReadySkill); }

double CountWithin(const std::vector<const Creature*>& creatures, Square middle, int distance) {
  return static_cast<double>(std::ranges::count_if(creatures, [&](const Creature* creature) {
    return Distance(creature->square, middle) <= distance;
  }));
}

// Within 45 degrees, and not far beyond: bolts and cones go through what they hit.
bool IsInLine(Square from, Square to, Square other) {
  if (Distance(from, other) > Distance(from, to) + kClose) return false;
  const double ax = to.x - from.x;
  const double ay = to.y - from.y;
  const double bx = other.x - from.x;
  const double by = other.y - from.y;
  return ax * bx + ay * by >= std::abs(ax * by - ay * bx);
}

}  // namespace

bool IsOnPlayersSide(Object creature) {
  return creature.Get(kType) == kPlayer || creature.Is(kFriendly);
}

std::vector<Creature> Survey(Map map) {
  std::vector<Creature> survey;
  for (const Object body : map.Creatures()) {
    if (body.Is(kDungeonMaster) || body.Is(kNeutral)) continue;
    const bool side = IsOnPlayersSide(body);
    if (side && (body.Get(kInvisible) != 0 || body.Get(kHidden) != 0)) continue;
    survey.push_back({body, body.square(), side, body.Get(kEnemy).tag()});
  }
  return survey;
}

View LookAround(const Creature& monster, const std::vector<Creature>& survey) {
  const auto distance = [&](const Creature* other) {
    return Distance(monster.square, other->square);
  };
  View view;
  auto other = std::ranges::partition_point(
      survey, [&](const Creature& one) { return one.square.x < monster.square.x - kSight; });
  for (; other != survey.end() && other->square.x <= monster.square.x + kSight; ++other) {
    if (&*other == &monster || distance(&*other) > kSight) continue;
    (other->on_players_side ? view.enemies : view.allies).push_back(&*other);
  }
  if (view.enemies.empty()) return {};
  std::ranges::stable_sort(view.allies, {}, distance);
  std::ranges::stable_sort(view.enemies, {}, distance);
  return view;
}

std::optional<Square> RallyPoint(const Creature& monster, const View& view) {
  if (view.allies.empty()) return std::nullopt;
  Square sum;
  for (const Creature* ally : view.allies) sum = {sum.x + ally->square.x, sum.y + ally->square.y};
  const int count = static_cast<int>(view.allies.size());
  const Square middle = {(sum.x + count / 2) / count, (sum.y + count / 2) / count};
  return Distance(monster.square, middle) > 1 ? std::optional(middle) : std::nullopt;
}

std::vector<Object> Perceive(const Creature& monster, const View& view, mhics_frame* frame) {
  const Object body = monster.body;
  const Square here = monster.square;
  const auto fought = std::ranges::find(view.enemies, monster.enemy_tag,
                                        [](const Creature* enemy) { return enemy->body.tag(); });
  const Square aim = (fought != view.enemies.end() ? *fought : view.enemies[0])->square;
  const bool ally_in_line = std::ranges::any_of(
      view.allies, [&](const Creature* ally) { return IsInLine(here, aim, ally->square); });

  mhics_frame_perceive_number(frame, "health", Percent(body, kHealth, kMaxHealth));
  mhics_frame_perceive_number(frame, "mana", Percent(body, kMana, kMaxMana));
  mhics_frame_perceive_bool(frame, "afraid", body.Is(kRunAway) ? 1 : 0);
  mhics_frame_perceive_number(frame, "allies_close", CountWithin(view.allies, here, kClose));
  mhics_frame_perceive_bool(frame, "ally_in_line", ally_in_line ? 1 : 0);
  mhics_frame_perceive_number(frame, "enemies_adjacent", CountWithin(view.enemies, here, 1));
  mhics_frame_perceive_number(frame, "range", Distance(here, aim));
  mhics_frame_perceive_number(
      frame, "odds",
      static_cast<double>(view.allies.size() + 1) / static_cast<double>(view.enemies.size()));
  for (const char* action : {"cast", "hold_spells"}) {
    if (!HasSpells(body)) mhics_frame_unavailable(frame, action);
  }
  for (const char* action : {"shoot", "hold_fire"}) {
    if (!HasMissiles(body)) mhics_frame_unavailable(frame, action);
  }
  if (!RallyPoint(monster, view)) mhics_frame_unavailable(frame, "regroup");

  std::vector<Object> targets;
  for (const Creature* enemy : view.enemies) {
    targets.push_back(enemy->body);
    mhics_frame_add_target(frame, enemy->body.tag());
    mhics_frame_perceive_target_number(frame, "distance", Distance(here, enemy->square));
    mhics_frame_perceive_target_number(frame, "health", Percent(enemy->body, kHealth, kMaxHealth));
    mhics_frame_perceive_target_bool(frame, "caster", HasSpells(enemy->body) ? 1 : 0);
    mhics_frame_perceive_target_bool(frame, "after_me", enemy->enemy_tag == body.tag() ? 1 : 0);
    if (targets.size() == kMostTargets) break;
  }
  return targets;
}

}  // namespace crossfire
