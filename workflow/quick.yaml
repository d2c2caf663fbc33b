# Every rule in a few minutes, to check an installation. Its numbers mean nothing.
#   snakemake everything --cores 8 --configfile workflow/quick.yaml --directory runs/quick
folds: 2
trials: 2
training: {epochs: 2}

datasets:
  sine: {points: 4000, subset: 2000, log10_gamma: [-1, 0.5, 2], log10_rate: [0, 1, 2]}
  strips: {points: 4000, subset: 2000, log10_gamma: [-1, 0.5, 2], log10_rate: [0, 1, 2]}
  square: {points: 4000, subset: 2000, log10_gamma: [-1, 0.5, 2], log10_rate: [0, 1, 2]}
  checkboard: {points: 4000, subset: 2000, log10_gamma: [-1, 0.5, 2], log10_rate: [0, 1, 2]}
  adult: {max_rows: 2000, n_features: 100, log10_gamma: [-3, -1, 1], log10_rate: [0, 1, 2]}
  mnist: {max_rows: 2000, n_features: 100, log10_gamma: [-3, -1, 1], log10_rate: [0, 1, 2]}
  covtype: {max_rows: 2000, n_features: 100, log10_gamma: [-3, -1, 1], log10_rate: [0, 1, 2]}

verdicts: {more_trials: 5, rounds: 3, rows: 400, synthetic_rows: 400}

seeds: {runs: {synthetic: 2, real: 1}}

explain:
  repeats: {synthetic: 2, real: 1}
  groups:
    synthetic:
      sets: [strips]
      screen: {each_set: {subset: 2000, log10_gamma: [-1, 0.5, 2], log10_rate: [0, 1, 2]}}
      stages: {N = 100: null, N = 1000: null, no constraint: null, all together: null}
      converged:
        stages: {converged: {}}
        grids:
          fourier: &few {log10_gamma: [-1, 0, 1], log10_penalty: [-3, -2, -1]}
          relu: *few
    adult: null
    mnist: null
    covtype: null

comparison:
  methods: [fourier, nystroem]
  n_components: [8, 32]
  repeats: 2
  draws: 2
  train_rows: 60
  test_rows: 100
  kernel_error: {n_components: [8, 32], rows: 50}

sweep: {n_features: [30], train_rows: []}

ablations:
  screened: [checkboard]
  timing: {datasets: [adult], trials: 2, zeros: [0.5, 0.99], rounds: 2, rows: 400}

tuned:
  trials: 2
  tuning_rows: 400
  boosting_rounds: 5
  datasets:
    sine: {n_features: 10, fewer_features: [5], pool: 3, tuning_pool: 1}
    strips: {methods: []}
    square: {methods: []}
    checkboard: {methods: []}
    adult: {methods: []}
    mnist: {methods: []}
    covtype: {methods: []}

tuned_wide:
  tuning_rows: 400
  datasets:
    mnist: {methods: []}
    covtype: {n_features: 80, pool: 2, mem_mb: 1500}

theory:
  universality: {n_nodes: [4, 64], trials: 1, fit_grid: 16, test_grid: 31}
  kernel: {n_nodes: [16, 256], trials: 3}
  maurey: {n_nodes: [4, 64], trials: 5, n_points: 200}
  composition: {epsilons: [0.4, 0.8], trials: 2, n_points: 200}
  depth: {widths: [20, 80], trials: 1, n_train: 1000, n_test: 500, epochs: 2, n_least_squares: 1000}
  learning_rate: {n_samples: [32, 128], n_features: [2, 8], trials: 2, n_test: 500}
