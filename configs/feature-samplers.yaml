description: Importance, uniform and leverage sampling of features, at fractions from 0.1 to 0.8, on wide data.
datasets:
  - {card: fashion_mnist, rows: 10000, tree: {rounds: 20, num_leaves: 15}}
  - {card: news20, name: news20-binary, positive: 1, tree: {rounds: 30, num_leaves: 7, min_data_in_leaf: 20}}
  - {card: covertype, rows: 100000, tree: {rounds: 30, num_leaves: 63}}
tree: {min_sum_hessian_in_leaf: 10}
methods:
  - gbdt
  - adagbdt
  - adagbdt-full
  - method: adagbdt
    name: importance
    params: {feature_sampling: importance}
    tree: &fractions {feature_fraction: [0.1, 0.2, 0.4, 0.8]}
  - {method: adagbdt, name: uniform, params: {feature_sampling: uniform}, tree: *fractions}
  - {method: adagbdt, name: leverage, params: {feature_sampling: leverage}, tree: *fractions}
measure: target
seeds: 3
threads: 2
