"""The further measurements that decide the four claims of the paper's section 6."""
