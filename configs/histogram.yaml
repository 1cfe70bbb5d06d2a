description: Histograms of several sizes against pre-sorted splits, on trees of depth 6.
datasets:
  - flights
  - {card: higgs-sim, rows: 200000}
tree: {rounds: 100, num_leaves: 64, max_depth: 6, min_sum_hessian_in_leaf: 10}
methods:
  - gbdt
  - {method: gbdt, name: bins, tree: {max_bin: [15, 63, 1023]}}
  - xgboost
  - xgboost-exact
measure: target
seeds: 3
