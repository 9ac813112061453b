process KNOTFOLD_PREDICT {
    tag "${meta.id}"
    label 'process_low'

    conda "${moduleDir}/environment.yml"
    // The full name of the locally built knotfold-tool image. Nextflow would prefix a short name with docker.registry.
    container 'docker.io/library/knotfold-tool:0.1.0'

    input:
    // Fixed names keep the files' own names out of the command. Pass [] for an absent optional file.
    tuple val(meta), path(fasta, stageAs: 'input/sequences'), path(shape, stageAs: 'input/shape'), path(dms, stageAs: 'input/dms'), path(constraints, stageAs: 'input/constraints')

    output:
    tuple val(meta), path('*.dbn'), emit: dbn
    tuple val(meta), path('*.summary.tsv'), emit: summary
    tuple val(meta), path('*.skipped.tsv'), emit: skipped, optional: true
    tuple val("${task.process}"), val('knotfold-tool'), eval('knotfold-tool --version'), topic: versions, emit: versions_knotfold

    script:
    def args = task.ext.args ?: ''
    def prefix = (task.ext.prefix ?: meta.id).toString().replaceAll('[^A-Za-z0-9._-]|^[.-]', '_')
    def memory_option = task.memory ? "--memory ${task.memory.toMega() / 2048}" : ''
    def shape_option = shape ? '--shape input/shape' : ''
    def dms_option = dms ? '--dms input/dms' : ''
    def constraints_option = constraints ? '--constraints input/constraints' : ''
    """
    knotfold-tool predict \\
        ${args} \\
        --threads ${task.cpus} \\
        ${memory_option} \\
        ${shape_option} \\
        ${dms_option} \\
        ${constraints_option} \\
        --output-as dbn '${prefix}.dbn' \\
        --summary '${prefix}.summary.tsv' \\
        input/sequences
    """

    stub:
    def prefix = (task.ext.prefix ?: meta.id).toString().replaceAll('[^A-Za-z0-9._-]|^[.-]', '_')
    """
    touch '${prefix}.dbn' '${prefix}.summary.tsv'
    """
}
