<tool id="knotfold_sample" name="KnotFold sample" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>alternative structures of an RNA, and cluster them</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="edam" operation="operation_0278"/>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
@LINK_SEQUENCES@
@LINK_PROBING_DATA@
@COPY_MODELS@

knotfold-tool sample
@ENSEMBLE_OPTIONS@
--samples '$samples'
--seed '$seed'
--max-clusters '$max_clusters'
@STRUCTURE_OUTPUTS@
--clusters '$clusters'
--save-representatives '$representatives'

#if $draw
    && (knotfold-tool draw '$representatives' --first 10 --output-dir drawings @OR_WARN@)
#end if
    ]]></command>
    <expand macro="pasted_files"/>
    <inputs>
        <expand macro="sequences">
            <expand macro="reagent"/>
        </expand>
        <param argument="--samples" type="integer" min="1" value="1000" label="Number of samples per RNA"/>
        <param argument="--seed" type="integer" min="0" value="1" label="Random seed" help="The same seed gives the same samples."/>
        <param argument="--max-clusters" type="integer" min="1" value="5" label="Maximum number of clusters per RNA"/>
        <expand macro="formats"/>
        <param name="draw" type="boolean" checked="true" label="Draw the representatives" help="PNG images of the first 10. KnotFold draw has more options."/>
        <expand macro="ensemble_inputs"/>
        <expand macro="collections"/>
        <expand macro="validation">
            <expand macro="max_length" value="500000"/>
        </expand>
    </inputs>
    <outputs>
        <expand macro="structure_outputs"/>
        <data name="clusters" format="tabular" label="@ON@: clusters"/>
        <data name="representatives" format="dbn" label="@ON@: cluster representatives"/>
        <expand macro="picture_collection" type="png" filter="draw" label="drawings of the representatives"/>
    </outputs>
    <tests>
        <test expect_num_outputs="4">
            <conditional name="input">
                <param name="source" value="pasted"/>
                <param name="text" value="&gt;hairpin&#10;GGCAGCUCGGCGAAAGCCGAGCUGCC"/>
            </conditional>
            <param name="samples" value="20"/>
            <param name="max_clusters" value="1"/>
            <section name="evidence">
                <conditional name="constraints">
                    <param name="source" value="pasted"/>
                    <param name="text" value="xx........................"/>
                </conditional>
            </section>
            <output name="out_dbn" ftype="dbn">
                <assert_contents>
                    <has_line line="&gt;hairpin_sample_20"/>
                    <has_line_matching expression="\.\.[.()\[\]]{24}" n="20"/>
                </assert_contents>
            </output>
            <output name="clusters" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="hairpin\t1\t1(\.0+)?\t20\t.*"/>
                </assert_contents>
            </output>
            <output name="representatives" ftype="dbn">
                <assert_contents>
                    <has_n_lines n="3"/>
                    <has_text text="((((("/>
                </assert_contents>
            </output>
            <output_collection name="png_drawings" type="list" count="1"/>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Draws random structures of an RNA from the predicted ensemble, pseudoknots included, and groups similar ones into
clusters. Use it when one structure is not the whole answer, as for a riboswitch: each conformation appears as a
cluster. Probing data and constraints change the ensemble, as they do in *KnotFold predict*.

**Outputs**

- The **samples**, named ``NAME_sample_1`` and so on.
- The **representative** of each cluster, and a drawing of it.
- The **clusters** table:

============== ==================================================================
Column         Meaning
============== ==================================================================
share, samples The fraction and the number of samples in the cluster
pairs          The number of base pairs in the representative
knot_type      Its most complex pseudoknot: none, H, K, L, M or complex
mean_distance  The mean base-pair distance from the cluster's samples to it
representative The name of the representative sample
structure      The representative in dot-bracket notation
============== ==================================================================

The shares are the model's estimates, not measured populations.

@HELP_DOT_BRACKET@

**Formats**

@HELP_FORMATS@
    ]]></help>
    <expand macro="citations"/>
</tool>
