#include "mhics/tools/cli/brain/case_text.h"

#include <nlohmann/json.hpp>

#include "absl/strings/str_cat.h"
#include "mhics/codec/text.h"
#include "mhics/codec/wire/verdict_text.h"
#include "mhics/tools/cli/brain/explanation_text.h"

namespace mhics::cli {
namespace {

using Flow = nlohmann::ordered_json;  // JSON is YAML too, and quotes whatever needs it.

Flow FlowOf(const v1::ActionRef& ref) {
  return ref.has_target() ? Flow{{"action", ref.action()}, {"target", ref.target()}}
                          : Flow(ref.action());
}

Flow ValuesOf(const google::protobuf::RepeatedPtrField<v1::Explanation::Perception>& perceptions,
              bool kept, bool timers = false) {
  Flow values = Flow::object();
  for (const v1::Explanation::Perception& one : perceptions) {
    if (!one.has_value() || one.kept() != kept || one.timer() != timers) continue;
    if (one.has_number()) {
      values[one.name()] = one.number();
    } else if (!timers) {
      values[one.name()] = one.value();
    }
  }
  return values;
}

Flow SignalsOf(const v1::Explanation& why) {
  Flow all = Flow::object();
  for (const v1::Explanation::Motivation& motivation : why.motivations()) {
    Flow& signals = all[motivation.name()];
    if (motivation.has_need()) signals["need"] = motivation.need();
    if (motivation.has_own()) signals["own"] = motivation.own();
    if (motivation.has_rival()) signals["rival"] = motivation.rival();
    signals["personality"] = motivation.personality();
  }
  return all;
}

}  // namespace

std::string CaseText(const v1::GetBrainHistoryResponse& decision, const std::string& archetype) {
  using Explained = v1::Explanation;
  const Explained& why = decision.explanation();
  std::string text = absl::StrCat(
      "# What the NPC did is what this case expects. If that was wrong, change expect to forbid.\n"
      "# If learning or noise decided, it needs mhics test --brain, or a share below 1.\n"
      "archetype: ",
      Flow(archetype).dump(), "\ncases:\n  ",
      Flow(absl::StrCat(decision.reply().id(), " at ", GameTimeText(why.time()))).dump(), ":\n");
  const auto add = [&](const char* key, const Flow& value) {
    if (!value.empty()) absl::StrAppend(&text, "    ", key, ": ", value.dump(), "\n");
  };
  add("perceptions", ValuesOf(why.perceptions(), /*kept=*/false));
  add("memory", ValuesOf(why.perceptions(), /*kept=*/true));
  add("timers", ValuesOf(why.perceptions(), /*kept=*/true, /*timers=*/true));
  add("motivations", SignalsOf(why));
  if (!why.targets().empty()) text += "    targets:\n";
  for (const Explained::Target& target : why.targets()) {
    const Flow entry = {{"id", target.id()},
                        {"perceptions", ValuesOf(target.perceptions(), false)}};
    absl::StrAppend(&text, "      - ", entry.dump(), "\n");
  }

  Flow unavailable = Flow::array();
  Flow expected = Flow::array();
  for (const Explained::Option& option : why.options()) {
    // A case's NPC is new, and so has no cooldown and has backed off from nothing.
    const Explained::Verdict verdict = option.verdict();
    if (verdict == Explained::VERDICT_UNAVAILABLE || verdict == Explained::VERDICT_COOLDOWN ||
        verdict == Explained::VERDICT_BACKOFF) {
      unavailable.push_back(FlowOf(option.action()));
    }
    if (verdict != Explained::VERDICT_CHOSEN || !option.has_action()) continue;
    expected.push_back(FlowOf(option.action()));
    if (option.running()) {
      absl::StrAppend(&text, "    # It was already running ", Printable(OptionText(option)),
                      ", which the new NPC of a case is not.\n");
    }
  }
  add("unavailable", unavailable);
  add("expect", expected.empty() ? Flow("idle") : expected);
  return text;
}

}  // namespace mhics::cli
