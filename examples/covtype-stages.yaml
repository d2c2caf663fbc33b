# The first three stages of `explain` on covtype, with ten rows for each feature:
#   snakemake explain --cores 8 --configfile examples/covtype-stages.yaml --directory runs/covtype
only: [covtype]
explain:
  real: {repeats: 10, train_rows: 20000, test_rows: 20000, search_rows: 5000, last_stage: free}
