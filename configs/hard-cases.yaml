description: Simulated problems that are hard on samplers, as whole jobs, with small trees and with large ones.
datasets:
  - {name: sparse-counts, <<: &rows {card: signal-sim, rows: 400000}, target: sparse_counts, objective: poisson}
  - {name: rare-event, <<: *rows, target: rare_event}
  - {name: separable, <<: *rows, target: separable}
  - {name: noise-free, <<: *rows, target: noise_free}
  - {name: heavy-tails, <<: *rows, target: heavy_tails}
  - name: sparse-counts-127
    <<: &large {<<: *rows, params: {num_leaves: 127, min_data_in_leaf: 0, min_sum_hessian_in_leaf: 10}}
    target: sparse_counts
    objective: poisson
  - {name: rare-event-127, <<: *large, target: rare_event}
  - {name: separable-127, <<: *large, target: separable}
  - {name: noise-free-127, <<: *large, target: noise_free}
  - {name: heavy-tails-127, <<: *large, target: heavy_tails}
params: {}
resplit: true
methods: [gbdt, adagbdt]
measure: job
seeds: 3
threads: 2
