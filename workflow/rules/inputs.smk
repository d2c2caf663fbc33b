# The functions by which rules name their inputs, params and costs. Each takes a job's wildcards.
#
# One job's output is `ancient` to the next, since its key already says that it is up to date.

# ---- Data


def settings_of(wildcards):
    return CONFIG.datasets[DATASETS[wildcards.dataset]]


def checksums(wildcards):
    return RUN.checksums[DATASETS[wildcards.dataset]]


def recipe(wildcards):
    """The settings that decide a set's rows: the seed, its size and its split."""
    return CONFIG.recipe(DATASETS[wildcards.dataset])


def locations(wildcards, output):
    """Where a set's files are. That changes no result, so it is no part of a key.

    The unused argument `output` tells Snakemake not to rerun a job when this param changes.
    """
    name, source = DATASETS[wildcards.dataset], settings_of(wildcards).source
    folder = RUN.folder_of(name)
    return {
        "folder": folder and str(folder),
        "files": {key: str(path) for key, path in users_files(CONFIG, name).items()},
        "mirrors": list(source.mirrors) if source and not RUN.local else [],
        **CONFIG.download.model_dump(),
    }


def downloaded(wildcards):
    if not settings_of(wildcards).source:
        return []
    return [ancient(output_of(rules.download, dataset=wildcards.dataset))]


def prepared_data(wildcards):
    source = rules.read_file if settings_of(wildcards).file else rules.prepare
    return ancient(output_of(source, dataset=wildcards.dataset))


def data_cost(wildcards):
    name = DATASETS[wildcards.dataset]
    megabytes = sum(path.stat().st_size for path in users_files(CONFIG, name).values()) // 10**6
    cost = Costs(CONFIG, name, CONFIG.methods).data
    return cost._replace(mem_mb=max(cost.mem_mb, 500 + 20 * megabytes))


# ---- The screen and the trials


def set_and_methods(wildcards):
    """The name of the job's data set, and its methods."""
    return DATASETS[wildcards.dataset], tuple(wildcards.methods.split("+"))


def experiment(wildcards):
    """All that config.yaml says of training the job's methods on its set: N, the grid, the seed…"""
    return CONFIG.experiment(*set_and_methods(wildcards))


def costs(wildcards):
    return Costs(CONFIG, *set_and_methods(wildcards))


def checked_family(wildcards):
    """Nothing for a built-in family. A user's must pass `check_family` first."""
    own = wildcards.methods in RUN.own_families
    return [ancient(output_of(rules.check_family, methods=wildcards.methods))] if own else []


def screen_results(wildcards):
    """All parts of the screen of the job's set and methods. Pinned methods have none."""
    methods = wildcards.methods.split("+")
    if not (unpinned := [m for m in methods if m not in experiment(wildcards)["pinned"]]):
        return []
    screened = SimpleNamespace(dataset=wildcards.dataset, methods="+".join(unpinned))
    jobs = parts(costs(screened).screen_jobs)
    return [ancient(output_of(rules.screen, **vars(screened), part=part)) for part in jobs]


def screen_cost(wildcards):
    whole = costs(wildcards).screen
    return whole._replace(seconds=whole.seconds / costs(wildcards).screen_jobs)


def trial_numbers(wildcards):
    return list(share(range(CONFIG.trials), wildcards.part))


def trial_parts(wildcards):
    seconds = costs(wildcards).trials(CONFIG.trials).seconds
    return parts(costs(wildcards).jobs(CONFIG.trials, seconds))


def matching_trials_job(wildcards):
    """The trials job that has this job's set, methods and part."""
    known = {"dataset": wildcards.dataset, "methods": wildcards.methods, "part": wildcards.part}
    return ancient(output_of(rules.trials, **known))


def trials_cost(wildcards):
    return costs(wildcards).trials(len(trial_numbers(wildcards)))


def trial_results(wildcards):
    """All parts of the trials of the job's set and methods."""
    known = {"dataset": wildcards.dataset, "methods": wildcards.methods}
    return [output_of(rules.trials, **known, part=part) for part in trial_parts(wildcards)]


def run_record():
    """What provenance.json says of the run. The style of figures is no part of a result."""
    config = CONFIG.model_dump(mode="json", exclude={"figures"})
    return {"config": config, "checksums": RUN.checksums}
