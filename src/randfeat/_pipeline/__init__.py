"""What the Snakemake workflow calls: its plan, its jobs and its guard."""
