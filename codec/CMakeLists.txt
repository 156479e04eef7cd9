find_package(yaml-cpp CONFIG REQUIRED)
find_library(MHICS_UTF8PROC utf8proc REQUIRED)

mhics_library(codec
  SOURCES
    brain_codec.cc
    knowledge_codec.cc
    npc_codec.cc
    archetype_proto.cc
    archetype_reader.cc
    archetype_warnings.cc
    archetype_writer.cc
    archetype_yaml.cc
    explanation_proto.cc
    lasting_input.cc
    named_frame.cc
    packed_frame.cc
    text.cc
    yaml_reader.cc
    yaml_tree.cc
  PUBLIC mhics::engine mhics::proto absl::function_ref absl::status absl::statusor
  PRIVATE absl::flat_hash_map absl::strings yaml-cpp
          $<BUILD_INTERFACE:${MHICS_UTF8PROC}> $<INSTALL_INTERFACE:utf8proc>)
