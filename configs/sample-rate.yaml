description: Test loss against a fixed sample rate, for uniform and gradient-based draws.
datasets:
  - flights
  - {card: higgs-sim, rows: 500000}
tree: {rounds: 100, num_leaves: 63, min_sum_hessian_in_leaf: 10}
methods:
  - gbdt
  - adagbdt
  - adagbdt-full
  - {method: adagbdt, name: gradient, params: {sample_size: &rates [0.02, 0.05, 0.1, 0.3, 0.6]}}
  - {method: adagbdt, name: uniform, params: {row_sampling: uniform, sample_size: *rates}}
  - {method: bagging, params: {bagging_fraction: *rates}}
  - {method: goss, params: {top_rate: [0.02, 0.1, 0.2, 0.5]}}
measure: target
seeds: 3
threads: 2
