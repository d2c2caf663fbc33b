#!/usr/bin/env bash
# Build envs/environment.yaml with `--sdm conda` and run the quick config in it.
set -euo pipefail
source "$(dirname "$0")/same_as_local.sh"
trap 'rm -rf "$scratch"' EXIT

same_as_local --cores 8 --sdm conda
