# The soldier with one motivation and strengths set by hand, which about draws with the arena's
# expert. `mhics arena flags --archetype` plays it, to show what learning does to good rules.
name: soldier

resources: [legs, gaze, trigger]

perceptions:
  carrying_flag: bool
  teammate_has_flag: bool
  enemy_has_flag: bool
  enemy_flag_at_home: bool
  teammate_near: bool
  zone: [own_flag_room, own_base, field, enemy_base, enemy_flag_room]
  health: {bands: [low, medium, high], cuts: [35, 75]}
  enemies_seen: {bands: [none, one, many], cuts: [1, 2]}

target_perceptions:
  teammate: bool
  carrying_flag: bool
  near: bool
  weak: bool
  attacking_me: bool

actions:
  go_to_enemy_flag: {uses: [legs]}
  go_to_enemy_flag_room: {uses: [legs]}
  go_to_enemy_base: {uses: [legs]}
  go_to_own_flag_room: {uses: [legs]}
  go_to_own_base: {uses: [legs]}
  go_to_medkit: {uses: [legs]}
  go_to_target: {uses: [legs], target: true}
  look_at: {uses: [gaze], target: true}
  shoot: {uses: [gaze, trigger], target: true}

motivations:
  collective:
    signal: score
    rules:
      - {when: {teammate_has_flag: false}, do: go_to_enemy_flag, strength: 0}
      - {when: {carrying_flag: true}, do: go_to_own_base, strength: 4}
      - {when: {target.teammate: true}, do: look_at, strength: -5}
      - {when: {target.teammate: false}, do: shoot, strength: 1}
      - {when: {carrying_flag: true, target.teammate: false}, do: shoot, strength: -6}
      - {when: &escorting {carrying_flag: false, teammate_has_flag: true}, do: go_to_own_base, strength: 3}
      - {when: *escorting, do: go_to_enemy_flag_room, strength: 0}
      - {when: *escorting, do: go_to_enemy_flag, strength: 0}
      - {when: *escorting, do: go_to_own_flag_room, strength: 0}
      - {when: *escorting, do: go_to_enemy_base, strength: 0}
      - {when: *escorting, do: go_to_medkit, strength: 0}
      - {when: {carrying_flag: false, health: {not: high}}, do: go_to_medkit, strength: 6}
