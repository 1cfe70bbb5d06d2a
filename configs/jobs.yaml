description: Thirteen whole jobs, from the table in memory to the test predictions, against the fastest rival within 1% of gbdt's loss.
measure: job
params: {}  # what a job does not name is at LightGBM's defaults, which its scikit-learn estimators share
methods: [gbdt, quantized, adagbdt]
seeds: 3
threads: 2
datasets:
  - {name: defaults, suite: dense, card: airline3m, categories: native, split: &fifth {test: 0.2, stratify: false}}
  - {name: large, suite: dense, card: higgs-sim, rows: 2000000, split: {test: 0.2}}
  - name: tuned
    <<: &flights {suite: dense, card: flights, categories: native, split: *fifth}
    params: {
      n_estimators: 1000, learning_rate: 0.03, num_leaves: 63, colsample_bytree: 0.7,
      subsample: 0.8, subsample_freq: 1, reg_lambda: 1, min_child_samples: 50,
    }
    metric: auc
    early_stopping: 50
    validation: 0.2
  - name: cv
    <<: &beijing {suite: dense, card: beijing_pm25, categories: native, split: *fifth}
    params: {n_estimators: 300, num_leaves: 63}
    folds: 3
  - name: monotone
    <<: *flights
    params: {n_estimators: 300, num_leaves: 63, monotone_constraints: {sched_dep_time: 1}}
  - name: smoothed
    <<: *beijing
    params: {n_estimators: 300, num_leaves: 63, feature_fraction_bynode: 0.7, path_smooth: 5}
  - name: quantile
    <<: *beijing
    params: {n_estimators: 300, objective: quantile, alpha: 0.9}
  - name: ranking
    suite: dense
    card: ranking-sim
    rows: 480000
    split: {test: 0.2}
    params: {objective: lambdarank, num_leaves: 63}
  - name: classes
    <<: *flights
    target: dest
    top_classes: 50
    drop: [distance, label]
    rows: 96000
    split: {test: 24000, stratify: false}
    params: {n_estimators: 50, reg_lambda: 1, min_child_weight: 1}
  - {name: wide, suite: dense, card: fashion_mnist, split: *fifth, params: {n_estimators: 30}}
  - name: one-hot
    <<: &sparse {suite: sparse, methods: [gbdt, quantized, col-wise, xgboost, adagbdt]}
    card: airline3m
    categories: onehot
    sparse: true
    rows: 1200000
    split: {test: 300000, stratify: false}
    params: {num_leaves: 127}
  - name: text  # XGBoost takes several minutes here
    <<: *sparse
    card: news20
    params: {objective: multiclassova, n_estimators: 30}
  - name: clicks
    <<: *sparse
    card: clicks-sim
    rows: 200000
    split: {test: 0.2}
    params: {num_leaves: 63}
