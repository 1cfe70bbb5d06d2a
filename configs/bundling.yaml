description: LightGBM's exclusive feature bundling on and off, on sparse text.
datasets: [news20]
tree: {rounds: 10, num_leaves: 31}
methods:
  - gbdt
  - {method: gbdt, name: no-bundling, params: {enable_bundle: false}}
measure: target
seeds: 3
