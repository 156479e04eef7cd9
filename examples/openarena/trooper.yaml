# A player of OpenArena's capture the flag. The four of a team share one brain. The rules say what is
# sensible in each situation, and the brain learns which of those wins, and where.
name: trooper

resources: [legs, trigger]

perceptions:
  carrying: bool
  own_flag: [home, away, found] # Found: it has seen where the flag lies.
  enemy_flag: [home, taken, dropped]
  zone: # By travel time, from 0 at our stand to 1 at theirs.
    bands: [own_base, own_half, enemy_half, enemy_base]
    cuts: [0.25, 0.5, 0.75]
    hysteresis: 0.02
  teammates_behind: {bands: [none, one, more], cuts: [1, 2]} # Those nearer to our stand.
  health: {bands: [dead, low, fair, high], cuts: [0, 60, 130]} # With armour.
  armed: bool # With more than it spawned with.
  enemy: [none, other, carrier] # The one that it has noticed.

actions:
  raid: # To their flag where it saw it lie, or else to their stand.
    uses: [legs]
    never: [&dead {health: dead}]
  go_home: {uses: [legs], never: [*dead]}
  recover: # To our flag's carrier if in sight, to where it saw it lie, or else in search of it.
    uses: [legs]
    never: [*dead, {own_flag: home}]
  escort:
    uses: [legs]
    never: [*dead, {carrying: true}, {enemy_flag: {not: taken}}]
  gather: {uses: [legs], never: [*dead]} # The item that a stock bot would pick.
  duel: # Dodge around the enemy, and chase it.
    uses: [legs]
    never: &alone [*dead, {enemy: none}]
  fire: {uses: [trigger], never: *alone}

motivations:
  win:
    signal: score # Half of each team's captures, and this bot's own part in them: see merit.cc.
    # Where several actions have a rule, a new brain picks one at random, unless one rule is an
    # exception to another. Each part of a rule that is split by situation learns its own strength.
    rules:
      - {name: shoot, when: {enemy: {not: none}}, do: fire, strength: 1.5}
      - {name: bring it home, when: {carrying: true}, do: go_home, strength: 1.5}
      - name: fetch their flag
        when: {carrying: false, enemy_flag: {not: taken}}
        do: raid
      - name: get ours back
        when: {carrying: false, own_flag: {not: home}, enemy_flag: {not: taken}}
        do: recover
      - name: set out in a standoff
        when: {<<: &standoff {carrying: false, own_flag: {not: home}, enemy_flag: taken},
               zone: &our_side [own_base, own_half]}
        do: recover
      - name: press on in a standoff
        when: {<<: *standoff, zone: {not: *our_side}}
        do: recover
      - name: guard the carrier in a standoff
        when: *standoff
        do: escort
      - name: cover the carrier
        when: {carrying: false, own_flag: home, enemy_flag: taken}
        do: escort
      - name: defend as the last one back
        when: {<<: &at_base {carrying: false, own_flag: home, zone: own_base}, teammates_behind: none}
        do: go_home
      - name: join the defence
        when: {<<: *at_base, teammates_behind: {not: none}}
        do: go_home
      - name: find a weapon
        when: {carrying: false, armed: false, zone: own_base}
        do: gather
      - name: stop their carrier
        when: {carrying: false, enemy: carrier, zone: *our_side}
        do: duel
      - name: stand and fight
        when: {carrying: false, enemy: other, zone: *our_side}
        do: duel
