# An archetype: what one kind of NPC senses, can do and wants. This one guards a town's gate.
# Change it, then run `mhics check` on it. docs/archetypes.md explains every key.
name: starter

# What actions compete for. Two actions run at once only if they use different resources.
resources: [hands]

# What the game tells the NPC about itself and its surroundings.
perceptions:
  night: bool

# What the game tells it about each target: anyone or anything that it could act on.
target_perceptions:
  trade: [farmer, pilgrim, noble] # The game sends one of these names.
  load: {bands: [light, heavy], cuts: [20]} # The game sends a number; from 20 up it is heavy.
  wanted: bool # Or `number`, for conditions such as {below: 10} and for picking the nearest.

# What it can do. The game carries an action out, and reports when it has finished.
# An action may also have `commit: 3`, seconds in which nothing displaces it, and `cooldown: 10`.
actions:
  admit: {uses: [hands], target: true}
  search:
    uses: [hands]
    target: true
    never: # Absolute, whatever the brain learns.
      - {target.trade: noble}
  shout: {timeout: 3} # Stopped as failed if it has not finished by then.
  seize: {uses: [hands], target: true}
  arrest: {steps: [shout, seize]} # One choice. The game is told each step in turn.

# What it wants. For a `score` the game sends running totals, and the brain raises own - rival.
# For a `need`, such as hunger, the game sends a number from 0 to 1, and the brain lowers it.
# Of several motivations, one with `personality: 0.5` counts for half.
motivations:
  duty:
    signal: score # own: smugglers caught; rival: honest travellers searched
    # An action is chosen only where one of its rules matches. Among rules of one priority, the
    # brain learns how far to trust each, and adds narrower ones of its own.
    rules:
      - {do: admit}
      - {do: search}
      - {when: {target.load: heavy}, do: search, strength: 1} # A head start; the default is 0.
      - {when: {target.wanted: true}, do: arrest, priority: 1} # No learning overrides this.

learning:
  mode: discover # Or `tune`, which makes no new rules, or `frozen`, which learns nothing.
  horizon: 2 # Within how many seconds of its start an action usually shows in the signal.
