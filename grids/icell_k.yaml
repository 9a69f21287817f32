# The number of clusters in an iCell. The paper uses 50; the example has 12 planted modules.
notebook: 10
grid:
  k: [6, 12, 25, 50]
choose:
  metric: enriched_percent
  rule: Take the smallest k at which it levels off. The error of the fit always falls as k grows, so it cannot choose.
