find_package(nlohmann_json CONFIG REQUIRED)

mhics_test(arena
  SOURCES dungeon_test.cc experiment_test.cc flags_test.cc learning_test.cc mobs_test.cc
          port_test.cc skirmish_test.cc tasks_test.cc
  LIBRARIES mhics::arena mhics::codec mhics::bench nlohmann_json::nlohmann_json)
