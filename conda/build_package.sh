#!/usr/bin/env bash
# Builds the last commit into a conda package. Usage: conda/build_package.sh OUTPUT_DIRECTORY [CONDA_BUILD_OPTION...]
set -euo pipefail

output_directory=${1:?usage: conda/build_package.sh OUTPUT_DIRECTORY [CONDA_BUILD_OPTION...]}
shift
(($#)) || set -- -c conda-forge -c bioconda
recipe_directory=$(cd "$(dirname "$0")" && pwd)
temporary_directory=$(mktemp -d)
trap 'rm -rf "$temporary_directory"' EXIT

archive=$temporary_directory/knotfold-tool.tar.gz
git -C "$recipe_directory/.." archive --prefix knotfold-tool/ --output "$archive" HEAD
checksum=$(sha256sum "$archive")
SOURCE_URL=file://$archive SOURCE_SHA256=${checksum%% *} \
    conda-build "$recipe_directory" --override-channels --output-folder "$output_directory" "$@"
