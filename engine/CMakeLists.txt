mhics_library(engine
  SOURCES
    archetype.cc
    brain.cc
    death.cc
    explanation.cc
    migration.cc
    observation.cc
    shared_brain.cc
    steering.cc
    succession.cc
    internal/actor_critic/credit.cc
    internal/actor_critic/critic.cc
    internal/actor_critic/discovery.cc
    internal/actor_critic/influence.cc
    internal/actor_critic/pace.cc
    internal/actor_critic/tally.cc
    internal/actor_critic/timing.cc
    internal/actor_critic/update.cc
    internal/actor_critic/value.cc
    internal/allocation.cc
    internal/bit_matrix.cc
    internal/classifier_system.cc
    internal/compromise.cc
    internal/condition_index.cc
    internal/frame.cc
    internal/knowledge.cc
    internal/layout.cc
    internal/migrate_knowledge.cc
    internal/migrate_npc.cc
    internal/motivation.cc
    internal/name_mapping.cc
    internal/noise.cc
    internal/npc_state.cc
    internal/paper/deletion.cc
    internal/paper/discovery.cc
    internal/paper/evaluation.cc
    internal/perception.cc
    internal/prefetch.cc
    internal/proposal.cc
    internal/running_actions.cc
    internal/spec_check.cc
  PUBLIC absl::inlined_vector absl::status absl::statusor
  PRIVATE absl::flat_hash_map absl::strings)
# These let loops become vector code, and change no result.
target_compile_options(mhics_engine PRIVATE -fno-math-errno -fno-trapping-math $<$<CONFIG:Release>:-O3>)
# GCC takes the spare room of an empty InlinedVector for a value that may be uninitialized.
target_compile_options(mhics_engine PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
