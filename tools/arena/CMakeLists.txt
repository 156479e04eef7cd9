find_package(nlohmann_json CONFIG REQUIRED)

mhics_library(arena
  PUBLIC mhics::engine mhics::proto absl::status absl::statusor nlohmann_json::nlohmann_json
  PRIVATE mhics::codec absl::str_format absl::strings Threads::Threads)
# Each of these worlds has its own Perception and Action.
set_source_files_properties(tasks/dungeon.cc tasks/harm.cc tasks/mobs.cc tasks/needs.cc tasks/raid.cc
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# Built in, so that `mhics arena` runs from any folder. A report draws as the inspector does.
file(GLOB files RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS
     ${PROJECT_SOURCE_DIR}/archetypes/tasks/*.yaml report/*.html report/*.js)
mhics_built_in_files(mhics_arena HEADER mhics/tools/arena/built_in_files.h NAMESPACE mhics::arena
  FILES ${files} archetypes/soldier.yaml server/inspector/page/charts.js
        server/inspector/page/page.css)
