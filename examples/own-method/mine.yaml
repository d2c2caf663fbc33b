# randfeat reproduce study results/table1.md figures/figure1.png --configfile mine.yaml
families: {tanh: "mine.py:Tanh"}
methods: [fourier, relu, tanh]
only: [sine, strips, square, checkboard]
