description: Training, early stopping and cross-validation as whole jobs, on few and on many simulated rows.
datasets:
  - {name: train, <<: &rows {card: signal-sim, target: event, rows: [2000, 1000000]}}
  - {name: early-stopping, <<: *rows, early_stopping: 20}
  - {name: cv, <<: *rows, folds: 3}
params: {}
methods: [gbdt, adagbdt]
measure: job
seeds: 1
threads: 2
