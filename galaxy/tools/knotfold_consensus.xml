<tool id="knotfold_consensus" name="KnotFold consensus" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>structure of homologous RNAs, aligned or not, pseudoknots included</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="edam" operation="operation_0278"/>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
@LINK_SEQUENCES@
@LINK_PROBING_DATA@
@COPY_MODELS@

knotfold-tool consensus
@FOLDING_OPTIONS@
$realign
@MODEL_OPTIONS@
@PROBING_OPTIONS@
--save-alignment '$alignment'
#if $support
    --support '$support'
#end if
@THREADS@
@MEMORY@

#if $draw
    && (knotfold-tool draw '$alignment' --color-by support --first 10 --output-dir drawings @OR_WARN@)
#end if
    ]]></command>
    <expand macro="pasted_files"/>
    <inputs>
        <conditional name="input">
            <param name="source" type="select" display="radio" label="Homologous RNAs">
                <option value="dataset" selected="true">From the history</option>
                <option value="pasted">Paste them</option>
            </param>
            <when value="dataset">
                <param name="sequences" type="data" format="fasta,fasta.gz,fasta.bz2,stockholm,clustal" label="Dataset" help="One family: FASTA, aligned or not, Stockholm or Clustal. For several families, select a collection."/>
            </when>
            <when value="pasted">
                <expand macro="pasted_text" name="text" label="Sequences" help="One family: FASTA, aligned or not, Stockholm or Clustal."/>
            </when>
        </conditional>
        <expand macro="flag" argument="--realign" label="Ignore the given alignment" help="The sequences are then aligned by sequence and structure, as unaligned input is."/>
        <expand macro="formats"/>
        <expand macro="tables">
            <option value="support" selected="true">Consensus pairs, with their probabilities and covariation</option>
        </expand>
        <expand macro="energy"/>
        <param name="draw" type="boolean" checked="true" label="Draw the consensus" help="A PNG image with the pairs coloured by support. KnotFold draw has more options."/>
        <expand macro="evidence"/>
        <expand macro="genome"/>
        <expand macro="models"/>
        <expand macro="decoding">
            <expand macro="triples_and_suboptimal"/>
        </expand>
        <expand macro="collections"/>
        <expand macro="validation">
            <expand macro="skip_invalid"/>
        </expand>
    </inputs>
    <outputs>
        <expand macro="folding_outputs">
            <expand macro="table_output" name="support" label="consensus pairs" filter="'support' in (tables or [])"/>
            <data name="alignment" format="stockholm" label="@ON@: alignment with consensus structure"/>
        </expand>
        <expand macro="picture_collection" type="png" filter="draw" label="consensus drawing"/>
    </outputs>
    <tests>
        <!-- Unaligned homologs, with the default options -->
        <test expect_num_outputs="5">
            <conditional name="input">
                <param name="sequences" value="homologs.fasta" ftype="fasta"/>
            </conditional>
            <output name="out_dbn" ftype="dbn">
                <assert_contents>
                    <has_n_lines n="18"/>
                    <has_text_matching expression="(?s)^&gt;MMTV_pseudoknot\n.*&gt;homolog_1\n.*&gt;homolog_5\n"/>
                </assert_contents>
            </output>
            <output name="alignment" ftype="stockholm">
                <assert_contents>
                    <has_line_matching expression="#=GC SS_cons .*[&lt;(]{3}.*"/>
                </assert_contents>
            </output>
            <output name="support" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="family\tcolumn_i\tcolumn_j\t.*\tcovarying\t.*"/>
                    <has_line_matching expression="homologs\t\d+\t\d+\t.*" min="5"/>
                </assert_contents>
            </output>
            <output_collection name="png_drawings" type="list" count="1"/>
        </test>
        <!-- A pasted Clustal alignment, realigned, with a constraint on one member -->
        <test expect_num_outputs="3">
            <conditional name="input">
                <param name="source" value="pasted"/>
                <param name="text" value="CLUSTAL W (1.83) multiple sequence alignment&#10;&#10;a    GGCAGCUCGGCGAAA-GCCGAGCUGCC&#10;b    GGCAGGUCGGCGAAAAGCCGACCUGCC&#10;c    GGCUGCUCGGCUUCG-GCCGAGCAGCC&#10;"/>
            </conditional>
            <param name="realign" value="true"/>
            <param name="tables" value="summary"/>
            <param name="draw" value="false"/>
            <section name="evidence">
                <conditional name="constraints">
                    <param name="source" value="pasted"/>
                    <param name="text" value="&gt;a&#10;xxx......................."/>
                </conditional>
            </section>
            <output name="out_dbn" ftype="dbn">
                <assert_contents>
                    <has_text_matching expression="&gt;a\nGGCAGCUCGGCGAAAGCCGAGCUGCC\n\.\.\..*\({5}"/>
                </assert_contents>
            </output>
            <output name="summary" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="b\t27\t.*"/>
                </assert_contents>
            </output>
            <assert_command>
                <has_text text="--realign"/>
            </assert_command>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Folds the members of an RNA family together. Substitutions that preserve a base pair are evidence for it, so this is
more accurate than folding each sequence alone, most of all for a new family. No aligner is needed: unaligned
sequences are aligned by sequence and structure. A curated alignment is better still.

A sequence that is unrelated to the others is named in the job's messages, folded alone and left out of the
alignment. Probing data and constraints, matched by name, may cover any of the members and inform all of them. The
limits are 10,000 members, 3,500 nt per member and 1,000,000 nt in all.

**Outputs**

- Each member's **own structure**, in input order, valid for its sequence.
- The **alignment** in Stockholm format, with the consensus structure as ``SS_cons`` and pseudoknots as letters.
  Infernal's *cmbuild* accepts it.
- A **drawing** of the consensus, coloured by support.
- The **consensus pairs**, with their alignment columns, their probability and these counts of members:

============ ========================================================================
Column       Members in which the two columns hold
============ ========================================================================
conserved    the most common base pair
compatible   a base pair that differs from it in one nucleotide, such as G-U for G-C
covarying    a base pair that differs from it in both nucleotides
inconsistent nucleotides that cannot pair, or one nucleotide and a gap
missing      two gaps, an ambiguity code, or the end of a fragment
============ ========================================================================

@HELP_DOT_BRACKET@

**Formats**

@HELP_FORMATS@
    ]]></help>
    <expand macro="citations"/>
</tool>
