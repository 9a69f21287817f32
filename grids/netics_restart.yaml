# The share of heat that NetICS holds back at each step. The authors' default is 0.4.
notebook: 20
grid:
  restart: [0.2, 0.4, 0.6, 0.8]
choose:
  metric: mediators
  rule: Keep 0.4 if the count is level around it, and trust only mediators that return at the neighbouring values. Taking the restart with the most would make the q-values too small.
