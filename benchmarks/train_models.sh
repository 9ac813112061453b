#!/usr/bin/env bash
# Trains and exports one of the project's models: benchmarks/train_models.sh DATA_DIRECTORY MODEL
# MODEL is holdout, hybrid, knotfold or transufold. MINUTES overrides the training time.
set -euo pipefail
data=$(realpath "$1") model=$2
cd "$(dirname "$0")/.."
run=runs/$model holdout=benchmarks/models/hybrid-holdout.onnx

structures=("$data"/train.tsv.gz "$data"/train_long.tsv.gz)
unlabelled=(--mrna "$data"/train_mrna.tsv.gz --reactivity "$data"/train_reactivity.tsv.gz)
validation=()
add_validation_sets() {
    for name; do validation+=(--validate "$data/val_$name.tsv.gz"); done
}
add_validation_sets known knots new_families pdb

case $model in
holdout)
    mkdir -p runs
    git show f57af3d:onnx_models/hybrid.onnx >runs/initial.onnx
    knotfold-tool train "${structures[@]}" "${unlabelled[@]}" -o "$run" --minutes "${MINUTES:-120}" \
        --start-from runs/initial.onnx --stage energy --stage locator --stage refiner
    add_validation_sets unseen_knots mrna dms long
    knotfold-tool export "$run" "${validation[@]}" -o "$holdout"
    ;;
hybrid)
    knotfold-tool train "${structures[@]}" "$data"/train_release.tsv.gz "${unlabelled[@]}" -o "$run" \
        --exclude-families "$data"/val_new_families.tsv.gz --minutes "${MINUTES:-150}" \
        --start-from "$holdout" --stage locator --stage specialist --rate 0.3 --initial-share 0.25 \
        --set mosaic=0.1 --set max_length=350
    knotfold-tool export "$run" --calibration-from "$holdout" -o onnx_models/hybrid.onnx
    ;;
knotfold | transufold)
    knotfold-tool train "${structures[@]}" --model "$model" -o "$run" --minutes "${MINUTES:-7}" --device cuda
    knotfold-tool export "$run" "${validation[@]}" -o "onnx_models/$model.onnx"
    ;;
*)
    echo "unknown model '$model': choose from holdout, hybrid, knotfold, transufold" >&2
    exit 2
    ;;
esac
