#include "mhics/tools/arena/task.h"

#include "mhics/codec/archetype_yaml.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/tools/arena/built_in_files.h"
#include "mhics/tools/arena/tasks/tasks.h"

namespace mhics::arena {

std::span<const Task> Tasks() {
  static const auto* const kTasks = new std::vector<Task>{
      FlagsTask(), ListTask(), Mux6Task(), Mux11Task(),   InvertedListTask(), NeedsTask(),
      RaidTask(),  HarmTask(), MobsTask(), DungeonTask(), WardTask(),         BossTask()};
  return *kTasks;
}

absl::StatusOr<const Task*> FindTask(std::string_view name) {
  for (const Task& task : Tasks()) {
    if (task.name == name) return &task;
  }
  return absl::InvalidArgumentError(UnknownName("task", name, NamesOf(Tasks())));
}

absl::StatusOr<Archetypes> TaskArchetypes(const Task& task) {
  Archetypes archetypes;
  for (const std::string& name : task.archetype_files) {
    const std::string file = "archetypes/" + name;
    ASSIGN_OR_RETURN(archetypes.emplace_back(), ParseArchetypeYaml(BuiltInFile(file), file));
  }
  return archetypes;
}

absl::StatusOr<std::shared_ptr<const Archetype>> TaskArchetype(const Task& task) {
  ASSIGN_OR_RETURN(const Archetypes archetypes, TaskArchetypes(task));
  return archetypes.front();
}

}  // namespace mhics::arena
