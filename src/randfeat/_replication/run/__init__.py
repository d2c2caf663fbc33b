"""The machinery between the Snakemake rules and the experiment's code.

`config` loads the settings, `plan` lists the jobs, `keys` decides which must run again, and `work`
runs one. `collect` and `report` turn the jobs' outputs into tables and a report. `lifecycle` ties
these to one call of `snakemake`.
"""
