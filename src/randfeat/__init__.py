"""Random ReLU and Fourier features, after Sun, Gilbert and Tewari (arXiv:1810.04374)."""
