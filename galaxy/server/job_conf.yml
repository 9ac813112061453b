runners:
  local:
    load: galaxy.jobs.runners.local:LocalJobRunner
    workers: 4
execution:
  default: local
  environments:
    local:
      runner: local
      local_slots: 2
      # The Celery worker has already imported Galaxy, which saves each job several seconds.
      metadata_strategy: directory_celery
      env:
        - name: GALAXY_MEMORY_MB
          value: "8192"
        # Each job has a new HOME, where Matplotlib would rebuild its font cache.
        - execute: export MPLCONFIGDIR="$(dirname "$(command -v knotfold-tool)")/../matplotlib"
