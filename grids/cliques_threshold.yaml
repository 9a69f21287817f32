# The correlation that makes an edge. The paper uses 0.9.
notebook: 30
grid:
  threshold: [0.85, 0.875, 0.9, 0.95]
choose:
  metric: stability
  rule: Take the highest threshold that keeps it high. Where it falls, the modules depend on which tumours you happen to have.
