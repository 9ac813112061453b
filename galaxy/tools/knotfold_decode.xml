<tool id="knotfold_decode" name="KnotFold decode" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>pair probabilities from any predictor into a structure</description>
    <macros>
        <import>macros.xml</import>
        <token name="@PROBABILITY_TYPES@">tabular,txt,npy,rna_eps,eps</token>
    </macros>
    <expand macro="edam" operation="operation_0278"/>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
@LINK_SEQUENCES@
$link_datasets('probabilities', $probabilities)
#if $evidence.reference.source == 'dataset'
    $link_datasets('reference', $evidence.reference.dataset)
#end if

knotfold-tool decode
@FOLDING_OPTIONS@
$circular
@MAX_LENGTH@
--probabilities $linked['probabilities']
#if $evidence.reference.source == 'dataset'
    --reference $linked['reference']
#elif $evidence.reference.source == 'number'
    --reference '$evidence.reference.number'
#end if
    ]]></command>
    <expand macro="pasted_files"/>
    <inputs>
        <expand macro="sequences" other_label="From a table of sequences"/>
        <param argument="--probabilities" type="data" format="@PROBABILITY_TYPES@" label="Pair probabilities" help="The table from KnotFold predict; rows of name, i, j and probability; a dot plot of ViennaRNA or RNAstructure; CONTRAfold's or EternaFold's posteriors; or a square matrix as text or a NumPy array."/>
        <expand macro="circular"/>
        <expand macro="formats"/>
        <expand macro="tables"/>
        <expand macro="energy"/>
        <section name="evidence" title="Reference probabilities and constraints">
            <conditional name="reference">
                <param name="source" argument="--reference" type="select" label="Reference probability" help="What a pair's probability would be if only the length of the RNA were known.">
                    <option value="default" selected="true">The one in KnotFold predict's table, or else 0.005</option>
                    <option value="number">One number for all pairs</option>
                    <option value="dataset">From the history</option>
                </param>
                <when value="default"/>
                <when value="number">
                    <param name="number" type="float" value="0.005" label="Probability">
                        <validator type="in_range" min="0" max="1" exclude_min="true" exclude_max="true"/>
                    </param>
                </when>
                <when value="dataset">
                    <param name="dataset" type="data" format="@PROBABILITY_TYPES@" label="Reference probabilities" help="In any of the forms of the pair probabilities."/>
                </when>
            </conditional>
            <expand macro="constraints"/>
        </section>
        <expand macro="genome"/>
        <expand macro="decoding" default="as recorded in KnotFold predict's table, or else the default in the help below" default_pairs="as recorded in KnotFold predict's table, or else any two nucleotides" default_lone_pairs="as recorded in KnotFold predict's table, or else allowed">
            <expand macro="triples_and_suboptimal"/>
        </expand>
        <expand macro="collections"/>
        <expand macro="validation">
            <expand macro="skip_invalid"/>
            <expand macro="max_length"/>
        </expand>
    </inputs>
    <outputs>
        <expand macro="folding_outputs"/>
    </outputs>
    <tests>
        <!-- Fixed probabilities give exactly this pseudoknot -->
        <test expect_num_outputs="2">
            <conditional name="input">
                <param name="sequences" value="pseudoknot.fasta" ftype="fasta"/>
            </conditional>
            <param name="probabilities" value="pseudoknot_probabilities.tsv" ftype="tabular"/>
            <output name="out_dbn" ftype="dbn">
                <assert_contents>
                    <has_n_lines n="3"/>
                    <has_line line="[[[[[..((((((.]]]]]........))))))."/>
                </assert_contents>
            </output>
            <output name="summary" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="MMTV_pseudoknot\t34\t11\t5\tH\t-.*"/>
                </assert_contents>
            </output>
        </test>
        <!-- A NumPy matrix; triples bring the table of pairs; a constraint opens the first pair -->
        <test expect_num_outputs="2">
            <conditional name="input">
                <param name="sequences" value="pseudoknot.fasta" ftype="fasta"/>
            </conditional>
            <param name="probabilities" value="pseudoknot_probabilities.npy" ftype="npy"/>
            <param name="tables" value_json="[]"/>
            <section name="evidence">
                <conditional name="reference">
                    <param name="source" value="number"/>
                    <param name="number" value="0.004"/>
                </conditional>
                <conditional name="constraints">
                    <param name="source" value="dataset"/>
                    <param name="dataset" value="pseudoknot_constraints.txt" ftype="txt"/>
                </conditional>
            </section>
            <section name="decoding">
                <param name="triples" value="true"/>
            </section>
            <output name="out_dbn" ftype="dbn">
                <assert_contents>
                    <has_line line=".[[[[..((((((.]]]].........))))))."/>
                </assert_contents>
            </output>
            <output name="out_pairs" ftype="tabular">
                <assert_contents>
                    <has_n_lines n="12"/>
                    <has_line_matching expression="MMTV_pseudoknot\t13\t28\t.*"/>
                    <has_line_matching expression="MMTV_pseudoknot\t13\t25\t.*"/>
                </assert_contents>
            </output>
        </test>
        <!-- The nested decoder keeps the stronger stem, and adds an alternative -->
        <test expect_num_outputs="2">
            <conditional name="input">
                <param name="source" value="pasted"/>
                <param name="text" value="&gt;MMTV_pseudoknot&#10;GGCGCAGUGGGCUAGCGCCACUCAAAAGGCCCAU"/>
            </conditional>
            <param name="probabilities" value="pseudoknot_probabilities.tsv" ftype="tabular"/>
            <section name="decoding">
                <param name="decoder" value="nested"/>
                <param name="suboptimal" value="1"/>
            </section>
            <output name="out_dbn" ftype="dbn">
                <assert_contents>
                    <has_line line=".......((((((..............))))))."/>
                    <has_line line="(((((.........)))))..............."/>
                </assert_contents>
            </output>
        </test>
        <!-- The matrix is for another sequence -->
        <test expect_failure="true" expect_exit_code="1">
            <conditional name="input">
                <param name="source" value="pasted"/>
                <param name="text" value="GGGAAACCC"/>
            </conditional>
            <param name="probabilities" value="pseudoknot_probabilities.npy" ftype="npy"/>
            <expand macro="fails_with" message="9 bases"/>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Turns base-pair probabilities into the structure that agrees best with them, pseudoknots included. It is the
second half of *KnotFold predict*, and runs no model. Use it to

- try another cost of forming a pair, or constraints, on probabilities that *KnotFold predict* saved, or
- get a structure from another predictor's probabilities.

@HELP_DOT_BRACKET@

**The probabilities**

A table lists pairs, with 1-based positions. Its names must match those of the sequences, unless there is a single
sequence::

    name             i  j   probability
    MMTV_pseudoknot  1  19  0.9
    MMTV_pseudoknot  2  18  0.9

**Options**

A pair is worth forming when its log-odds exceed those of the reference probability by more than the cost λ. The
defaults are the minimum-cost flow decoder, any two nucleotides, hairpin loops of at least 3 nt, a reference of 0.005
and λ = 4.2, which admits pairs with a probability above about 0.25. A table from *KnotFold predict* stores its own
settings, which are used instead.

@HELP_FORMATS@

**The summary**

Its *confidence* and *expected_f1* are only as reliable as the input probabilities.

@HELP_SUMMARY@
    ]]></help>
    <expand macro="citations">
        <expand macro="viennarna_citation"/>
    </expand>
</tool>
