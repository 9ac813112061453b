process KNOTFOLD_MERGE {
    label 'process_single'

    // The script needs only cat and awk, but executors such as AWS Batch require a container.
    container 'docker.io/library/knotfold-tool:0.1.0'

    input:
    // Each list is in chunk order, is staged under numbered names in that order, and may be empty.
    path structures, stageAs: 'dbn/??????'
    path summaries, stageAs: 'summary/??????'
    path skipped, stageAs: 'skipped/??????'

    output:
    path 'structures.dbn', emit: dbn
    path 'summary.tsv', emit: summary
    path 'skipped.tsv', emit: skipped

    script:
    """
    shopt -s nullglob
    cat /dev/null dbn/* > structures.dbn
    for table in summary skipped; do
        awk 'NR == 1 || FNR > 1' /dev/null \$table/* > \$table.tsv
    done
    """
}
