#!/usr/bin/env nextflow
// Splits a FASTA file, folds the chunks as separate tasks, and merges the results in input order.

include { KNOTFOLD_PREDICT } from './modules/knotfold/predict/main'
include { KNOTFOLD_MERGE } from './modules/knotfold/merge/main'

// Tasks finish in any order. Emits one list, which is empty if there are no results.
def collectInChunkOrder(results) {
    results
        .toSortedList { a, b -> a[0].number <=> b[0].number }
        .map { rows -> rows.collect { row -> row[1] } }
}

// An empty list stages no file.
def resolveOptionalFile(location) {
    location ? file(location, checkIfExists: true, glob: false) : []
}

workflow {
    if (!params.input) {
        error('Missing required parameter --input (a FASTA file)')
    }

    def evidence = [params.shape, params.dms, params.constraints].collect { location -> resolveOptionalFile(location) }
    def sequences = channel.fromPath(params.input, checkIfExists: true, glob: false)

    // Probing data and constraints are checked against the whole input, so it is not split when they are given.
    def fastas = params.shape || params.dms || params.constraints
        ? sequences
        : sequences.splitFasta(by: params.chunk_size as Integer, file: true)

    def chunks = fastas
        .toList()
        .flatMap { files ->
            if (!files) {
                log.warn("${params.input} has no FASTA records; the results will be empty")
            }
            files.withIndex(1).collect { fasta, number -> [[id: "chunk_${number}", number: number], fasta] + evidence }
        }

    def predictions = KNOTFOLD_PREDICT(chunks)
    KNOTFOLD_MERGE(
        collectInChunkOrder(predictions.dbn),
        collectInChunkOrder(predictions.summary),
        collectInChunkOrder(predictions.skipped),
    )
}
