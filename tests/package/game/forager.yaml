# Each place has food for one action, and the rules do not say which.
name: forager
resources: [hands]
perceptions:
  place: [river, orchard, field]
actions:
  fish: {uses: [hands]}
  pick: {uses: [hands]}
  dig: {uses: [hands]}
motivations:
  food:
    signal: score
    rules:
      - {do: fish}
      - {do: pick}
      - {do: dig}
learning: {horizon: 1}
