find_package(nlohmann_json CONFIG REQUIRED)

# These become string literals, so that `mhics arena` runs from any folder.
set(archetypes soldier.yaml tasks/harm.yaml tasks/list.yaml tasks/mux6.yaml tasks/mux11.yaml
               tasks/needs.yaml tasks/raid.yaml tasks/wolf.yaml)
list(TRANSFORM archetypes PREPEND archetypes/)
set(page charts.js page.css page.html page.js replay.js)
list(TRANSFORM page PREPEND arena/report/)
mhics_built_in_files(HEADER mhics/arena/built_in_files.h NAMESPACE mhics::arena
                     FILES ${archetypes} ${page})

mhics_library(arena
  SOURCES
    ${CMAKE_CURRENT_BINARY_DIR}/built_in_files.cc
    brain_driver.cc
    experiment.cc
    flags/camera.cc
    flags/game.cc
    flags/map.cc
    flags/opponents.cc
    flags/senses.cc
    interpreter.cc
    match.cc
    plan.cc
    report/curve.cc
    report/page.cc
    report/results.cc
    script.cc
    showcase.cc
    showcase_json.cc
    statistics.cc
    summary.cc
    summary_json.cc
    task.cc
    tasks/flags.cc
    tasks/harm.cc
    tasks/mobs.cc
    tasks/needs.cc
    tasks/raid.cc
    tasks/riddles.cc
    variant.cc
  PUBLIC mhics::engine absl::status absl::statusor
  PRIVATE mhics::codec absl::str_format absl::strings nlohmann_json::nlohmann_json Threads::Threads)
# Each of these worlds has its own Perception and Action.
set_source_files_properties(tasks/harm.cc tasks/mobs.cc tasks/needs.cc tasks/raid.cc
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
