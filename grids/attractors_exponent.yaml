# The power of mutual information that weights each gene in a metagene. The paper uses 5.
notebook: 40
grid:
  exponent: [2, 3, 5, 8]
choose:
  metric: stability
  rule: A low exponent merges attractors, and a high one breaks them up. Keep the paper's 5 unless another is clearly more stable.
