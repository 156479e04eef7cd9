# The healer of the arena's dungeon: a port of tools/arena/dungeon/pack_script.cc. The strengths put
# the script's choices in order, and learning may change them. It cannot change the leash.
name: dungeon_healer

resources: [body]

perceptions:
  health: {bands: [hurt, well], cuts: [50]} # Percent.
  mana: number
  from_home: number # Yards.

target_perceptions:
  enemy: bool
  role: [tank, healer, caster, rogue]
  health: number
  distance: number
  threat: number
  casting: bool
  attacking: [tank, healer, caster, rogue, nobody]

actions:
  chase: {uses: [body], target: true}
  go_home: {uses: [body], commit: 10}
  heal: {uses: [body], target: true, commit: 3}
  flash_heal: {uses: [body], target: true, commit: 1}
  smite: {uses: [body], target: true, commit: 2}
  wand: {uses: [body], target: true, commit: 1}

motivations:
  output:
    signal: score # own: the healing and the damage that it does
    rules:
      - {name: leash, when: {from_home: {at_least: 36}}, do: go_home, priority: 1}
      - {when: {target.health: {below: 30}}, do: flash_heal, pick: {min: target.health}, strength: 11}
      - {when: {target.health: {below: 70}}, do: heal, pick: {min: target.health}, strength: 9}
      - when: {target.distance: {at_least: 31}}
        do: chase
        pick: {max: target.threat, among: {target.enemy: true}}
        strength: 6
      - {when: {mana: {at_least: 80}}, do: smite, pick: {max: target.threat}, strength: 4}
      - {do: wand, pick: {max: target.threat}, strength: 2}
