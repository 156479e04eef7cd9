apiVersion: v2
name: mhics
description: Brains for game NPCs that learn while they play
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.27.0-0" # For gRPC probes.
