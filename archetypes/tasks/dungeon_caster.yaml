# The caster of the arena's dungeon: a port of tools/arena/dungeon/pack_script.cc. The strengths put
# the script's choices in order, and learning may change them. It cannot change the leash.
name: dungeon_caster

resources: [body]

perceptions:
  health: {bands: [hurt, well], cuts: [50]} # Percent.
  mana: {bands: [saving, spending], cuts: [30], hysteresis: 15} # Saves from 15 up to 45.
  from_home: number # Yards.

target_perceptions:
  enemy: bool
  role: [tank, healer, caster, rogue]
  health: number
  distance: number
  threat: number
  casting: bool
  attacking: [tank, healer, caster, rogue, nobody]

timers: {fight: {since: reset}, after_volley: {since: volley}}

actions:
  chase: {uses: [body], target: true}
  go_home: {uses: [body], commit: 10}
  bolt: {uses: [body], target: true, commit: 2}
  wand: {uses: [body], target: true, commit: 1}
  counterspell: {uses: [body], target: true, commit: 1, cooldown: 20}
  volley: {uses: [body], commit: 3}

motivations:
  output:
    signal: score # own: the damage that it does, and the healing that it interrupts
    rules:
      - {name: leash, when: {from_home: {at_least: 36}}, do: go_home, priority: 1}
      - {when: {target.casting: true}, do: counterspell, strength: 17}
      # Above the sum of both rules for bolt, which add up when they pick the same player.
      - when: {mana: spending, fight: {at_least: 8}, after_volley: {at_least: 15}}
        do: volley
        strength: 15
      - name: finish_off
        when: {target.health: {below: 25}}
        do: bolt
        pick: {min: target.health}
        strength: 9
      - when: {target.distance: {at_least: 31}}
        do: chase
        pick: {max: target.threat, among: {target.enemy: true}}
        strength: 6
      - {when: {mana: spending}, do: bolt, pick: {max: target.threat}, strength: 4}
      - {do: wand, pick: {max: target.threat}, strength: 2}
