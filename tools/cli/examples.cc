#include "mhics/tools/cli/examples.h"

#include <array>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

namespace mhics::cli {
namespace {

constexpr auto kGroupExamples = std::to_array<const char*>({
    "archetype apply archetypes/wolf.yaml --dry-run",
    "archetype apply archetypes/wolf.yaml",
    "archetype agreement wolf",
    "archetype list",
    "archetype show wolf",
    "archetype show wolf --version 1 > first.yaml",
    "backup create --keep 7",
    "backup list",
    "backup list --backup-dir backups",
    "backup restore --backup-dir backups --data brains",
    "brain list",
    "brain list --archetype wolf --prefix forest/ --json",
    "brain show anna",
    "brain show anna --top 5",
    "brain explain anna",
    "brain history anna",
    "brain history --archetype wolf --action flee --since 15m",
    "brain history anna --at 93.5 --what-if health=low",
    "brain history anna --on --keep 200",
    "brain case anna archetypes/wolf.yaml archetypes/tests/fled.yaml --at 93.5",
    "brain freeze anna",
    "brain freeze --archetype wolf",
    "brain resume --all",
    "brain set anna --personality hunger=1.5",
    "brain set --prefix forest/ --exploration default",
    "brain reheat --archetype wolf",
    "brain reset anna",
    "brain delete --prefix test/",
    "brain delete --archetype wolf --idle 30d",
    "brain clone anna berta",
    "brain promote anna",
    "brain unpromote villager",
    "brain export anna veteran.yaml --name veteran",
    "rollout start veteran --share 0.1",
    "rollout start veteran --share 0.25 --test archetypes/tests/",
    "rollout status",
    "rollout finish",
    "rollout abort wolf",
    "snapshot create before-patch",
    "snapshot create wolves --archetype wolf",
    "snapshot list",
    "snapshot delete before-patch",
    "snapshot restore before-patch",
    "snapshot restore before-patch --npc anna",
    "snapshot diff before-patch",
    "snapshot diff monday friday --archetype wolf",
    "snapshot export wolves wolves.mhics",
    "snapshot import wolves.mhics --name from-staging",
    "store verify --data brains",
    "store salvage --data brains --to rescued",
    "store upload --data brains --cluster postgresql://mhics@db/mhics",
    "stream list",
    "stream record match.jsonl",
    "stream record 3 now.jsonl --seconds 10",
});

void AppendExample(CLI::App& command, const char* example) {
  std::string footer = command.get_footer();
  if (footer.find("Examples:") == std::string::npos) {
    footer += footer.empty() ? "Examples:" : "\n\nExamples:";
  }
  command.footer(absl::StrCat(footer, "\n  mhics ", example));
}

}  // namespace

void AddGroupExamples(CLI::App& app) {
  std::set<const CLI::App*> shown;
  for (const char* example : kGroupExamples) {
    const std::vector<std::string> words = absl::StrSplit(example, ' ');
    CLI::App* group = app.get_subcommand(words[0]);
    CLI::App* command = group->get_subcommand(words[1]);
    AppendExample(*command, example);
    if (shown.insert(command).second) AppendExample(*group, example);
  }
}

}  // namespace mhics::cli
