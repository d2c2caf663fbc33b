"""How accuracy and training time change when one choice in the paper's protocol is changed."""
