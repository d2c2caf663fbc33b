# Shared by the deployment checks: run the quick config here and there, and compare accuracies.

repo=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
scratch=$(mktemp -d)
# Without a folder of real data, an empty one keeps the check off the network.
export RANDFEAT_DATA=${RANDFEAT_DATA:-$scratch}

quick() {
    snakemake --snakefile "$repo/Snakefile" --configfile "$repo/workflow/quick.yaml" \
        --directory "$scratch/$1" "${@:2}"
}

same_as_local() {
    quick deployed "$@"
    quick local --cores 8 --quiet all
    cmp "$scratch"/{deployed,local}/results/screen.csv
    cmp <(cut -d, -f1-6 "$scratch/deployed/results/trials.csv") \
        <(cut -d, -f1-6 "$scratch/local/results/trials.csv")
    echo "All $(tail -n +2 "$scratch/local/results/screen.csv" | wc -l) fits and" \
        "$(tail -n +2 "$scratch/local/results/trials.csv" | wc -l) trials equal the local run's."
}
