description: Leaf-wise against level-wise growth, at 64 leaves a tree.
datasets:
  - flights
  - {card: higgs-sim, rows: 500000}
tree: {rounds: 200, num_leaves: 64, min_sum_hessian_in_leaf: 10}
methods:
  - gbdt
  # With 64 leaves allowed at depth 6, every level is filled.
  - {method: gbdt, name: gbdt-level-wise, tree: {max_depth: 6}}
  - xgboost
  - {method: xgboost, name: xgboost-level-wise, params: {grow_policy: depthwise}, tree: {max_depth: 6}}
measure: target
seeds: 3
