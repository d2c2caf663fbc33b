"""What a run of the workflow needs around its rules: config, keys, jobs and the report."""
