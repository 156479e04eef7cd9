# For the arena's mux11. The address in b0 to b2, high bit first, picks one of b3 to b10, whose value
# is the right action. The last two bits mean nothing.
name: mux11

resources: [hands]

perceptions:
  b0: bool
  b1: bool
  b2: bool
  b3: bool
  b4: bool
  b5: bool
  b6: bool
  b7: bool
  b8: bool
  b9: bool
  b10: bool
  b11: bool
  b12: bool

actions:
  a0: {uses: [hands]}
  a1: {uses: [hands]}

motivations:
  winning:
    signal: score
    rules:
      - {do: a0}
      - {do: a1}
