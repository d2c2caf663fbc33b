"""The paper's experiment and the further studies, one folder each."""
