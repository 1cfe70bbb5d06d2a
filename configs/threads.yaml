description: One thread against two.
datasets:
  - {card: higgs-sim, rows: 1000000, tree: {num_leaves: 255, rounds: 100}}
  - {card: flights, tree: {num_leaves: 63, rounds: 200}}
tree: {min_sum_hessian_in_leaf: 10}
methods: [gbdt, adagbdt]
measure: target
seeds: 3
threads: [1, 2]
