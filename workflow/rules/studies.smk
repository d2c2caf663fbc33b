use rule prepare as study with:
    output:
        OUTPUTS["study"],
    log:
        "logs/study/{job}.log",
    priority: planned("priority")


use rule collect as collect_ablations with:
    input:
        PLAN.rows("ablations"),
    output:
        PLAN.tables("ablations"),
    log:
        "logs/collect_ablations.log",


use rule collect as collect_theory with:
    input:
        PLAN.rows("theory"),
    output:
        PLAN.tables("theory"),
    log:
        "logs/collect_theory.log",


use rule collect as collect_tuned with:
    input:
        PLAN.rows("tuned"),
    output:
        PLAN.tables("tuned"),
    log:
        "logs/collect_tuned.log",


use rule collect as collect_tuned_wide with:
    input:
        PLAN.rows("tuned_wide"),
    output:
        PLAN.tables("tuned_wide"),
    log:
        "logs/collect_tuned_wide.log",
