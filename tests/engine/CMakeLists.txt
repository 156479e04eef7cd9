mhics_test(engine
  SOURCES
    action_contract_test.cc
    actor_critic_test.cc
    control_group_test.cc
    explanation_test.cc
    harness.cc
    migration_test.cc
    paper_test.cc
    plain_matcher.cc
    learner_contract_test.cc
    random_game.cc
    value_test.cc
  LIBRARIES mhics::codec mhics::engine absl::strings)
