#!/usr/bin/env bash
# Runs the tool suite on a real Galaxy, installing its dependencies. See print_usage and docs/galaxy.md.
set -euo pipefail

print_usage() {
    cat <<'TEXT'
Usage: galaxy/dev.sh COMMAND

  serve           Serve the tools and workflows on 127.0.0.1:$PORT (9090) until Ctrl-C.
  test [FILE...]  Lint, then run the tool, workflow and API tests on one Galaxy; or only the tests of
                  the named tools, workflows or files in galaxy/tests.
  lint            Lint the tools and the workflows.
  browser         Fill in the forms and run every workflow in headless Chromium.
  conda           Build the conda package, and run a job that resolves its requirements through conda.
  container       Build the image, and run a job in it. Needs a running Docker daemon.

Everything is installed and logged under $KNOTFOLD_GALAXY_DIR (build/galaxy).
With $GALAXY_URL set, test and browser use the `serve` that is running there.
TEXT
}

SUITE_DIR=$(cd "$(dirname "$0")" && pwd)
STATE_DIR=${KNOTFOLD_GALAXY_DIR:-$SUITE_DIR/../build/galaxy}
TOOLS=("$SUITE_DIR"/tools/knotfold_*.xml)
WORKFLOWS=("$SUITE_DIR"/workflows/*.gxwf.yml)
JOB_CONFIG=$SUITE_DIR/server/job_conf.yml
RESOLVER_OPTIONS=(--no_dependency_resolution --no_conda_auto_install)
export GALAXY_ADMIN_KEY=test_key # Planemo's default.
# uv installs no bytecode. Without caching it, every Planemo and Galaxy process compiles thousands of modules.
unset PYTHONDONTWRITEBYTECODE

log_message() { echo "[$SECONDS s] $*" >&2; }

# Galaxy pins over 300 packages exactly, so Galaxy and knotfold-tool get separate virtual environments.
install_galaxy() {
    mkdir -p "$STATE_DIR"/{bin,logs,root/lib/galaxy}
    STATE_DIR=$(cd "$STATE_DIR" && pwd)
    if [[ ! -x $STATE_DIR/uv/bin/uv ]]; then
        "${PYTHON:-python3}" -m venv "$STATE_DIR/uv"
        "$STATE_DIR/uv/bin/pip" install -q uv
    fi
    if ! cat "$SUITE_DIR"/server/*.txt | cmp -s - "$STATE_DIR/venv/installed"; then
        log_message "Installing Galaxy and Planemo in $STATE_DIR"
        install_packages venv -r "$SUITE_DIR/server/requirements.txt" --override "$SUITE_DIR/server/overrides.txt"
        cat "$SUITE_DIR"/server/*.txt >"$STATE_DIR/venv/installed"
    fi
    export PATH=$STATE_DIR/venv/bin:$PATH
    export PLANEMO_GLOBAL_WORKSPACE=$STATE_DIR/planemo PLANEMO_GLOBAL_CONFIG_PATH=$STATE_DIR/planemo.yml
    # Planemo expects a source checkout, but reads only these two files of it.
    python -c 'from galaxy.version import VERSION as v; print(f"VERSION = {v!r}")' >"$STATE_DIR/root/lib/galaxy/version.py"
    ln -sf "$SUITE_DIR/server/run.sh" "$STATE_DIR/root/run.sh"
    GALAXY_PACKAGE=$(echo "$STATE_DIR"/venv/lib/python*/site-packages/galaxy)
    # Galaxy serves the images of a tool's help only for a Tool Shed installation.
    cp "$SUITE_DIR"/tools/images/* "$GALAXY_PACKAGE/webapps/base/static/images/"
}

install_knotfold_tool() {
    if [[ -z ${KNOTFOLD_EXECUTABLE:-} ]]; then
        log_message "Installing knotfold-tool and compiling its kernels"
        install_packages product --editable "$SUITE_DIR/..[energy]"
        KNOTFOLD_EXECUTABLE=$STATE_DIR/product/bin/knotfold-tool
        # Jobs do not inherit KNOTFOLD_CACHE_DIR, so compile into the default location.
        env -u KNOTFOLD_CACHE_DIR "$KNOTFOLD_EXECUTABLE" warmup >/dev/null
    fi
    ln -sf "$KNOTFOLD_EXECUTABLE" "$STATE_DIR/bin/knotfold-tool"
}

# Usage: install_packages ENVIRONMENT_NAME PIP_ARGUMENT...
install_packages() {
    local uv=("$STATE_DIR/uv/bin/uv" --quiet --cache-dir "$STATE_DIR/uv/cache")
    "${uv[@]}" venv --allow-existing --python "$STATE_DIR/uv/bin/python" "$STATE_DIR/$1"
    "${uv[@]}" pip install --python "$STATE_DIR/$1" "${@:2}"
}

run_linters() {
    log_message "Linting"
    planemo lint --report_level warn --fail_level warn "${TOOLS[@]}"
    planemo workflow_lint --report_level warn --fail_level warn "${WORKFLOWS[@]}"
}

# Usage: start_server PORT, where 0 selects a free port.
# The server makes every visitor an administrator, so it listens on 127.0.0.1 only.
start_server() {
    local port
    port=$(python -c 'import socket, sys
try:
    print(socket.create_server(("127.0.0.1", int(sys.argv[1]))).getsockname()[1])
except OSError as error:
    sys.exit(f"cannot listen on port {sys.argv[1]} ({error.strerror}); set PORT to a free port")' "$1")
    export GALAXY_URL=http://127.0.0.1:$port
    SERVER_LOG=$STATE_DIR/logs/galaxy.log
    SERVER_TMPDIR=$(mktemp -d "$STATE_DIR/server.XXXXXX")
    log_message "Starting Galaxy; its log is $SERVER_LOG"
    set -m # A separate process group, so that stop_server reaches every child.
    TMPDIR=$SERVER_TMPDIR planemo serve --galaxy_root "$STATE_DIR/root" --skip_venv --disable_gxits \
        --no_shed_install --no_conda_auto_init "${RESOLVER_OPTIONS[@]}" \
        --job_config_file "$JOB_CONFIG" --host 127.0.0.1 --port "$port" \
        --extra_tools "$GALAXY_PACKAGE/tools/bundled/stats/filtering.xml" \
        --extra_tools "$GALAXY_PACKAGE/tools/bundled/filters/sorter.xml" \
        "${TOOLS[@]}" </dev/null >"$SERVER_LOG" 2>&1 &
    SERVER_PID=$!
    set +m
    trap stop_server EXIT
    trap 'exit 130' INT TERM HUP
}

wait_for_server() {
    local deadline=$((SECONDS + 1800))
    until grep -qF '[queues]' "$SERVER_LOG"; do # The end of the banner of Celery, which starts last.
        if ! kill -0 "$SERVER_PID" 2>/dev/null || ((SECONDS > deadline)); then
            tail -n 40 "$SERVER_LOG" >&2
            log_message "Galaxy did not start"
            exit 1
        fi
        sleep 1
    done
}

stop_server() {
    trap '' INT TERM HUP
    # The database is temporary, so no orderly shutdown is needed.
    kill -KILL -- "-$SERVER_PID" 2>/dev/null || true
    wait "$SERVER_PID" 2>/dev/null || true
    rm -rf "$SERVER_TMPDIR"
}

# Usage: prepare_server PORT [COMMAND]
# Starts a Galaxy whose jobs find knotfold-tool on the PATH, unless GALAXY_URL is set. Runs COMMAND meanwhile.
prepare_server() {
    install_galaxy
    export PATH=$STATE_DIR/bin:$PATH
    [[ ${GALAXY_URL:-} ]] || start_server "$1"
    "${2:-true}"
    install_knotfold_tool
    [[ -z ${SERVER_PID:-} ]] || wait_for_server
}

# Builds the tools' requirements into a local channel, and configures Galaxy to install from it.
prepare_conda_resolver() {
    local prefix=$STATE_DIR/conda channel=$STATE_DIR/channel installer
    if [[ ! -x $prefix/bin/conda-build ]]; then
        installer=$(command -v micromamba || command -v conda) || { log_message "Install micromamba or conda"; exit 1; }
        log_message "Installing conda and conda-build in $prefix"
        "$installer" create -q -y -p "$prefix" --override-channels -c conda-forge conda conda-build
    fi
    log_message "Building the packages; the log is $STATE_DIR/logs/conda-build.log"
    rm -rf "$channel" "$prefix"/envs/* "$prefix"/pkgs/{knotfold-tool,viennarna}-*
    (
        export PATH=$prefix/bin:$PATH
        conda-build "$SUITE_DIR/tests/viennarna" --override-channels -c conda-forge --output-folder "$channel" &&
            "$SUITE_DIR/../conda/build_package.sh" "$channel" -c conda-forge
    ) >"$STATE_DIR/logs/conda-build.log" 2>&1 || { tail -n 40 "$STATE_DIR/logs/conda-build.log" >&2; exit 1; }
    RESOLVER_OPTIONS=(--conda_dependency_resolution --conda_auto_install --conda_prefix "$prefix"
        --conda_exec "$prefix/bin/conda" --conda_ensure_channels "file://$channel,conda-forge")
}

# Builds the image, and configures Galaxy to run every job in it.
prepare_container_resolver() {
    log_message "Building the image"
    docker build --quiet --tag knotfold-tool:galaxy-test "$SUITE_DIR/.."
    JOB_CONFIG=$SUITE_DIR/server/job_conf_container.yml
}

# Runs the tests of one tool, workflow or pytest file, and prints their log only on failure.
run_test_file() {
    local report=$STATE_DIR/logs/$(basename "$1") status=0
    rm -f "$report".*
    if [[ $1 == *.py ]]; then
        timeout --foreground 3600 pytest -q -p no:cacheprovider -c "$SUITE_DIR/tests/pytest.ini" "$1"
    else
        timeout --foreground 1800 planemo test --engine external_galaxy --galaxy_url "$GALAXY_URL" \
            --galaxy_admin_key "$GALAXY_ADMIN_KEY" --galaxy_user_key "$GALAXY_USER_KEY" \
            --no_shed_install --simultaneous_uploads --test_timeout 900 \
            --test_output "$report.html" --test_output_json "$report.json" --test_output_text "$report.txt" "$1"
    fi >"$report.log" 2>&1 || status=1
    # Planemo omits a test that it could not start from its count.
    if [[ $1 == *.xml ]] && ! grep -qF "All $(grep -c '<test[ >]' "$1") test(s) executed passed" "$report.log"; then
        status=1
    fi
    if ((status)); then
        head -n 120 "$report".{log,txt} 2>/dev/null
        echo "FAILED $(basename "$1")"
    else
        echo "ok     $(basename "$1") ($SECONDS s): $(grep -E 'passed' "$report.log" | head -n 1)"
    fi
    return $status
}

run_tests() {
    (($#)) || set -- "$SUITE_DIR/tests/test_forms.py" "${WORKFLOWS[@]}" "${TOOLS[@]}" "$SUITE_DIR/tests/test_uploads.py"
    log_message "Testing; reports go to $STATE_DIR/logs"
    GALAXY_USER_KEY=$(python "$SUITE_DIR/server/create_account.py")
    export -f run_test_file
    export SUITE_DIR STATE_DIR GALAXY_USER_KEY
    # A test spends most of its time waiting on Galaxy's queues, so several files run concurrently.
    printf '%s\0' "$@" | xargs -0 -n 1 -P "${TEST_CONCURRENCY:-4}" bash -c 'run_test_file "$1"' _ ||
        { log_message "Some tests failed"; exit 1; }
    log_message "All tests passed"
}

case ${1:-} in
serve)
    unset GALAXY_URL
    prepare_server "${PORT:-9090}"
    python "$SUITE_DIR/server/create_account.py" "${WORKFLOWS[@]}" >/dev/null
    log_message "Galaxy is at $GALAXY_URL; Ctrl-C stops it"
    wait "$SERVER_PID"
    ;;
test)
    shift
    if (($#)); then prepare_server 0; else prepare_server 0 run_linters; fi
    run_tests "$@"
    ;;
lint)
    install_galaxy
    run_linters
    ;;
browser)
    prepare_server 0
    run_tests "$SUITE_DIR/tests/test_browser.py"
    ;;
conda | container)
    if [[ $1 == container ]] && ! docker info >/dev/null 2>&1; then
        log_message "Cannot run the container test: no Docker daemon is reachable"
        exit 77 # The conventional exit status of a skipped test.
    fi
    install_galaxy
    "prepare_$1_resolver"
    start_server 0
    wait_for_server
    run_tests "$SUITE_DIR/tests/test_$1.py"
    ;;
-h | --help) print_usage ;;
*)
    print_usage >&2
    exit 2
    ;;
esac
