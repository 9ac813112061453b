runners:
  local:
    load: galaxy.jobs.runners.local:LocalJobRunner
execution:
  default: container
  environments:
    container:
      runner: local
      metadata_strategy: directory_celery
      docker_enabled: true
      docker_sudo: false
      docker_net: none
      docker_container_id_override: knotfold-tool:galaxy-test
      require_container: true
