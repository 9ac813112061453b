#!/usr/bin/env bash
# Replaces the run.sh of a Galaxy checkout: starts the Galaxy on PATH with the config that Planemo wrote.
set -euo pipefail

address=$(python -c 'import json, os
print(json.load(open(os.environ["GALAXY_CONFIG_FILE"]))["gravity"]["gunicorn"]["bind"])')
for setting in INTERACTIVETOOLS_ENABLE CONDA_AUTO_INIT INVOLUCRO_AUTO_INIT TOOL_TRAINING_RECOMMENDATIONS; do
    export "GALAXY_CONFIG_OVERRIDE_$setting=false"
done
cd "$(dirname "$GALAXY_CONFIG_FILE")"
export GALAXY_CONFIG_OVERRIDE_DATA_DIR=$PWD/data GALAXY_CONFIG_OVERRIDE_MANAGED_CONFIG_DIR=$PWD/config
export GALAXY_CONFIG_OVERRIDE_CALCULATE_DATASET_HASH=never
export GALAXY_CONFIG_OVERRIDE_JOB_HANDLER_MONITOR_SLEEP=0.5 GALAXY_CONFIG_OVERRIDE_WORKFLOW_MONITOR_SLEEP=0.5

# Two processes share these databases. With SQLite's default journal mode and timeout, one fails under load.
mkdir -p data
python -c 'import sqlite3, sys
for path in sys.argv[1:]:
    sqlite3.connect(path).execute("PRAGMA journal_mode=WAL")' galaxy.sqlite celery_broker.sqlite data/results.sqlite
export GALAXY_CONFIG_OVERRIDE_DATABASE_CONNECTION="sqlite:///$PWD/galaxy.sqlite?isolation_level=IMMEDIATE&timeout=120"

# The worker needs the database that the web process creates. Both are in Planemo's process group.
(
    until python -c 'import sys, urllib.request as r; r.urlopen(sys.argv[1])' "http://$address/api/version" 2>/dev/null; do
        kill -0 $$ 2>/dev/null || exit
        sleep 2
    done
    exec celery --app galaxy.celery worker --pool threads --concurrency 2 --loglevel WARNING \
        --queues celery,galaxy.internal,galaxy.external --without-mingle --without-gossip --without-heartbeat
) &
exec galaxy-web --config "$GALAXY_CONFIG_FILE" --bind "$address"
