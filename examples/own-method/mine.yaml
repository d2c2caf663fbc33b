# randfeat reproduce study comparison --configfile mine.yaml
# randfeat reproduce study results/table1.md figures/figure1.png --configfile mine.yaml
families: {tanh: "mine.py:Tanh"}
methods: [fourier, relu, tanh]
only: [sine, strips, square, checkboard]  # leave this out for the benchmark's eight sets
comparison:
  methods: [fourier, relu]
  n_components: [64, 256]
  exact_search_rows: null  # no exact kernel machines
  transformers:
    two_layers: {transformer: "mine.py:TwoLayers", grid: {bias: [0.01, 0.1, 1]}}
