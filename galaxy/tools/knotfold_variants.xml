<tool id="knotfold_variants" name="KnotFold variants" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>that disrupt the structure of an RNA</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="edam" operation="operation_0278"/>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
@LINK_SEQUENCES@
@LINK_PROBING_DATA@
@COPY_MODELS@
#if $selection.source == 'dataset'
    $link_datasets('variants', $selection.variants)
#end if

knotfold-tool variants
@ENSEMBLE_OPTIONS@
#if $selection.source == 'all'
    --all
#elif $selection.source == 'dataset'
    --variants $linked['variants']
#else
    $quote_option('--variant', $selection.variant)
#end if
$refold
--output '$effects'
#if $structures
    --save-structures '$structures'
#end if

#if $draw
    && (knotfold-tool draw '$effects' --first 10 --output-dir drawings @OR_WARN@)
#end if
    ]]></command>
    <expand macro="pasted_files"/>
    <inputs>
        <expand macro="sequences">
            <expand macro="reagent"/>
        </expand>
        <conditional name="selection">
            <param name="source" argument="--all" type="select" display="radio" label="Variants">
                <option value="all" selected="true">Every single-nucleotide substitution</option>
                <option value="typed">Type them</option>
                <option value="dataset">From the history</option>
            </param>
            <when value="all"/>
            <when value="typed">
                <expand macro="quoted_text" argument="--variant" area="true" label="Variants" help="One per line, such as C3G, 5del, 5_7del, 5_6insAC or G3C+C70G."/>
            </when>
            <when value="dataset">
                <param argument="--variants" type="data" format="tabular,txt" label="Variants" help="One per line, optionally after a record name and a tab; or a table with a variant column."/>
            </when>
        </conditional>
        <expand macro="flag" argument="--refold" label="Run the whole model on each variant" help="This can find new pseudoknots, but is slower, and small distances are noisier."/>
        <param name="save_structures" type="boolean" checked="false" label="Also output each variant's structure"/>
        <param name="draw" type="boolean" checked="true" label="Draw heat maps" help="A PNG image for each of the first 10 RNAs."/>
        <expand macro="ensemble_inputs"/>
        <expand macro="validation">
            <expand macro="max_length" value="500000"/>
        </expand>
    </inputs>
    <outputs>
        <data name="effects" format="tabular" label="@ON@: variant effects"/>
        <data name="structures" format="dbn" label="@ON@: variant structures">
            <filter>save_structures</filter>
        </data>
        <expand macro="picture_collection" type="png" filter="draw" label="heat maps"/>
    </outputs>
    <tests>
        <!-- Default options: all 3 x 26 substitutions -->
        <test expect_num_outputs="2">
            <conditional name="input">
                <param name="source" value="pasted"/>
                <param name="text" value="&gt;hairpin&#10;GGCAGCUCGGCGAAAGCCGAGCUGCC"/>
            </conditional>
            <output name="effects" ftype="tabular">
                <assert_contents>
                    <has_n_lines n="79"/>
                    <has_line_matching expression="hairpin\tC6G\t.*"/>
                </assert_contents>
            </output>
            <output_collection name="png_drawings" type="list" count="1">
                <element name="hairpin" ftype="png">
                    <expand macro="is_png"/>
                </element>
            </output_collection>
        </test>
        <!-- A compensatory double substitution and a deletion -->
        <test expect_num_outputs="2">
            <conditional name="input">
                <param name="source" value="pasted"/>
                <param name="text" value="&gt;hairpin&#10;GGCAGCUCGGCGAAAGCCGAGCUGCC"/>
            </conditional>
            <conditional name="selection">
                <param name="source" value="typed"/>
                <param name="variant" value="C6G+G21C&#10;13del"/>
            </conditional>
            <param name="refold" value="true"/>
            <param name="save_structures" value="true"/>
            <param name="draw" value="false"/>
            <output name="effects" ftype="tabular">
                <assert_contents>
                    <has_n_lines n="3"/>
                </assert_contents>
            </output>
            <output name="structures" ftype="dbn">
                <assert_contents>
                    <has_line line="GGCAGGUCGGCGAAAGCCGACCUGCC"/>
                    <has_line line="GGCAGCUCGGCGAAGCCGAGCUGCC"/>
                </assert_contents>
            </output>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Folds an RNA with each variant, and measures how far its structural ensemble moves from that of the reference
sequence. Use it to rank mutations by how much they disrupt the structure, or to design compensatory ones.

============ ==================================================================================
Notation     Variant
============ ==================================================================================
``C3G``      The C at position 3 becomes G. The job fails if the reference has no C there
``5del``     Position 5 is deleted
``5_7del``   Positions 5 to 7 are deleted
``5_6insAC`` AC is inserted between positions 5 and 6
``G3C+C70G`` Both changes together
============ ==================================================================================

Every substitution means three folds per nucleotide, so list the variants of interest for a long RNA.

**The table**

========================== ====================================================================
Column                     Meaning
========================== ====================================================================
distance                   The summed absolute change in pair probabilities: 1 is one certain
                           pair lost or gained. Sort on it to rank variants
pairs_lost, pairs_gained   The number of base pairs that the predicted structure loses or gains
knots_lost, knots_gained   The same for pseudoknots
lost, gained               Those pairs
========================== ====================================================================

The heat map shows the distance for each position and substitution.
    ]]></help>
    <expand macro="citations"/>
</tool>
