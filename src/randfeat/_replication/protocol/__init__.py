"""The paper's protocol: the screen, the choice of a cell, and the trials."""
