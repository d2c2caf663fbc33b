# Random ReLU Features (Sun, Gilbert and Tewari, 2018), replicated. Settings: config.yaml.


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/paper.smk"
include: "workflow/rules/studies.smk"
include: "workflow/rules/reporting.smk"


rule paper:
    """Tables 1 and 2, Figures 1 and 2, and the report."""
    default_target: True
    input:
        everything_of("paper"),
        rules.tables.output,
        rules.figure1.output,
        rules.figure2.output,
        rules.write_report.output,


rule report:
    """The verdicts on the paper's claims, with every study that is current."""
    input:
        rules.paper.input,


rule ablations:
    """What changes when one choice of the protocol does."""
    input:
        everything_of("ablations"),


rule tuned:
    """What random features reach when used well, at the paper's number of features."""
    input:
        everything_of("tuned"),
        rules.tuned_figure.output,


rule tuned_wide:
    """The same with many more features."""
    input:
        everything_of("tuned_wide"),
        rules.tuned_figure.output,


rule theory:
    """The theorems, illustrated."""
    input:
        everything_of("theory"),
        rules.theory_figure.output,


rule everything:
    """The paper and all the studies."""
    input:
        rules.paper.input,
        rules.ablations.input,
        rules.tuned.input,
        rules.tuned_wide.input,
        rules.theory.input,


onstart:
    guard.remove_outdated(workflow)


onsuccess:
    closing.close(PLAN, ROOT)


onerror:
    guard.remove_absence_marks(ROOT)
