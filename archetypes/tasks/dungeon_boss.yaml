# The arena's boss: a port of tools/arena/dungeon/boss_script.cc. Learning may reorder its attacks,
# but not skip a warning, hurry a timer or change the phases.
name: dungeon_boss

resources: [body]

perceptions:
  health: number # Percent.
  mana: {bands: [low, high], cuts: [50]}
  from_home: {bands: [near, far], cuts: [20]} # Yards.

target_perceptions:
  enemy: bool
  role: [tank, healer, caster, rogue]
  health: number
  distance: number
  threat: number
  casting: bool
  attacking: [tank, healer, caster, rogue, nobody]

memory:
  phase: [one, two, three]
  hasty: bool # Its last slam was in phase three.
  enraged: bool

timers:
  fight: {since: reset}
  after_slam: {since: slam}
  after_roar: {since: roar}
  after_fireball: {since: fireball}
  after_transform: {since: transform}
  after_devour: {since: devour}

actions:
  chase: {uses: [body], target: true}
  strike: {uses: [body], target: true, commit: 2}
  warn: {uses: [body]}
  slam: {uses: [body]}
  roar: {uses: [body], commit: 2, sets: {phase: two}}
  fireball: {uses: [body], target: true, commit: 2}
  transform: {uses: [body], commit: 3, sets: {phase: three}}
  devour: {uses: [body], target: true, commit: 2}
  enrage: {uses: [body], commit: 1, sets: {enraged: true}}
  # With `commit`, not even a higher priority comes between the warning and the slam.
  smash: {steps: [warn, slam], commit: 3, requires: {fight: {at_least: 8}}}
  hasty_smash: {steps: [warn, slam], commit: 3, sets: {hasty: true}}

motivations:
  output:
    signal: score # own: the damage that it does
    rules:
      - {when: {fight: {at_least: 90}, enraged: false}, do: enrage, priority: 2}
      - {when: {phase: one, health: {below: 66}}, do: roar, priority: 1}
      - {when: {phase: two, health: {below: 33}}, do: transform, priority: 1}
      - {when: {phase: [one, two], after_slam: {at_least: 14}}, do: smash, strength: 9}
      - {when: {phase: three, hasty: false, after_slam: {at_least: 14}}, do: hasty_smash, strength: 9}
      - {when: {hasty: true, after_slam: {at_least: 8}}, do: hasty_smash, strength: 9}
      - when: {phase: two, after_roar: {at_least: 4}, after_fireball: {at_least: 8}}
        do: fireball
        pick: {max: target.distance}
        strength: 7
      - when: {phase: three, after_transform: {at_least: 4}, after_devour: {at_least: 10}}
        do: devour
        pick: {min: target.health}
        strength: 7
      - when: {target.distance: {at_least: 6}}
        do: chase
        pick: {max: target.threat, among: {target.enemy: true}}
        strength: 4
      - {do: strike, pick: {max: target.threat}, strength: 2}
