use rule prepare as study with:
    output:
        OUTPUTS["study"],
    log:
        "logs/study/{job}.log",
    priority: planned("priority")


use rule collect as collect_ablations with:
    input:
        collector_inputs("ablations"),
    output:
        PLAN.tables("ablations"),
    log:
        "logs/collect_ablations.log",


use rule collect as collect_theory with:
    input:
        collector_inputs("theory"),
    output:
        PLAN.tables("theory"),
    log:
        "logs/collect_theory.log",


use rule collect as collect_tuned with:
    input:
        collector_inputs("tuned"),
    output:
        PLAN.tables("tuned"),
    log:
        "logs/collect_tuned.log",


use rule collect as collect_tuned_wide with:
    input:
        collector_inputs("tuned_wide"),
    output:
        PLAN.tables("tuned_wide"),
    log:
        "logs/collect_tuned_wide.log",
