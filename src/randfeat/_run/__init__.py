"""What a run of the workflow needs around its rules: config, digests, jobs and the report."""
