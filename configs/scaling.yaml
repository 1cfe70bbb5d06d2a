description: How time and memory grow with the rows, on simulated data.
datasets:
  - {card: higgs-sim, rows: [30000, 300000, 3000000]}
tree: {rounds: 100, num_leaves: 255, min_sum_hessian_in_leaf: 10}
methods: [gbdt, adagbdt, adagbdt-full]
measure: target
seeds: 3
threads: 2
