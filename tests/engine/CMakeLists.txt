mhics_test(engine
  SOURCES
    action_contract_test.cc
    actor_critic_test.cc
    authoring_test.cc
    control_group_test.cc
    defaults_test.cc
    explanation_test.cc
    harness.cc
    migration_test.cc
    paper_test.cc
    plain_matcher.cc
    learner_contract_test.cc
    random_game.cc
    random_script.cc
    script_contract_test.cc
    value_test.cc
  LIBRARIES mhics::codec mhics::engine absl::strings)
