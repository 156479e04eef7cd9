find_package(nlohmann_json CONFIG REQUIRED)

# The tasks' archetypes become string literals, so that `mhics arena` runs from any folder.
set(lookups "")
foreach(file soldier.yaml tasks/harm.yaml tasks/list.yaml tasks/mux6.yaml tasks/mux11.yaml
             tasks/needs.yaml tasks/raid.yaml tasks/wolf.yaml)
  set(path ${PROJECT_SOURCE_DIR}/archetypes/${file})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} text)
  string(APPEND lookups "  if (file == \"${file}\") return R\"yaml(${text})yaml\";\n")
endforeach()
configure_file(built_in_archetypes.cc.in built_in_archetypes.cc @ONLY)

mhics_library(arena
  SOURCES
    ${CMAKE_CURRENT_BINARY_DIR}/built_in_archetypes.cc
    brain_driver.cc
    experiment.cc
    flags/game.cc
    flags/map.cc
    flags/opponents.cc
    flags/senses.cc
    interpreter.cc
    match.cc
    plan.cc
    script.cc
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
  PRIVATE mhics::codec absl::strings nlohmann_json::nlohmann_json Threads::Threads)
