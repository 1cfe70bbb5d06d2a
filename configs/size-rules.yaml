description: The rules for the sample size over their error and confidence. The three published ones draw rows uniformly.
datasets:
  - flights
  - {card: covertype, name: covertype-binary, positive: 1}
tree: {rounds: 100, num_leaves: 63, min_sum_hessian_in_leaf: 10}
methods:
  - gbdt
  - adagbdt
  - adagbdt-full
  - method: adagbdt
    name: gain
    params: {gain_error: [0.1, 0.5, 2], confidence: &confidence [0.95, 0.999]}
  - method: adagbdt-massart
    name: massart
    params: {error: &error [0.005, 0.01, 0.05], confidence: *confidence}
  - method: adagbdt-massart
    name: hoeffding
    params: {sample_size: hoeffding, error: *error, confidence: *confidence}
  - method: adagbdt-massart
    name: watanabe
    params: {sample_size: watanabe, error: *error, confidence: *confidence}
measure: target
seeds: 3
threads: 2
