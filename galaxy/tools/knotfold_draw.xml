<tool id="knotfold_draw" name="KnotFold draw" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>RNA structures as 2D layouts, arc diagrams, dot plots or genome overviews</description>
    <macros>
        <import>macros.xml</import>
        <xml name="reactivity">
            <param argument="--reactivity" type="data" format="@REACTIVITY_TYPES@" optional="true" label="SHAPE or DMS reactivities" help="@REACTIVITY_HELP@"/>
        </xml>
        <xml name="colors">
            <param argument="--color-by" type="select" label="Colour the nucleotides by">
                <option value="auto" selected="true">Reactivity if given, else pair probability if known, else base</option>
                <option value="confidence">Pair probability</option>
                <option value="reactivity">Reactivity</option>
                <option value="support">Support in an alignment: draws the consensus of a Stockholm dataset</option>
                <option value="base">Base</option>
                <option value="none">Nothing</option>
            </param>
            <expand macro="reactivity"/>
        </xml>
    </macros>
    <expand macro="edam" operation="operation_0570"/>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
@FUNCTIONS@
$link_datasets('input', $structures)
$link_datasets('probabilities', $probabilities)
$link_datasets('reactivity', $picture.reactivity)
#if $picture.kind == 'arcs'
    $link_datasets('reference', $picture.reference)
#end if

knotfold-tool draw $linked['input']
@INPUT_FORMAT@
@MAX_LENGTH@
#if $picture.kind != 'auto'
    --kind '$picture.kind'
#end if
#if str($picture.kind) in ('auto', 'layout', 'arcs')
    --color-by '$picture.color_by'
#end if
#if 'probabilities' in $linked
    --probabilities $linked['probabilities']
#end if
#if 'reactivity' in $linked
    --reactivity $linked['reactivity']
    --reactivity-scale '$reactivities.reactivity_scale'
    $quote_option('--profile', $reactivities.profile)
#end if
#if 'reference' in $linked
    --reference reference
#end if
$quote_option('--region', $view.region)
--offset='$view.offset'
$quote_option('--highlight', $view.highlight)
$quote_option('--name', $records.names)
#if str($records.first)
    --first '$records.first'
#end if
--format '$file.format'
#if $file.format == 'png' and str($file.dpi)
    --dpi '$file.dpi'
#end if
#if $single
    --output '$drawing'
#else
    --output-dir drawings
    && (set -- drawings/* && cp "\$1" '$drawing')
#end if
    ]]></command>
    <inputs>
        <expand macro="structures" help="JSON from KnotFold predict also has each pair's probability."/>
        <param argument="--probabilities" type="data" format="tabular,txt,npy" optional="true" label="Pair probabilities" help="From KnotFold predict. They colour the nucleotides, and are needed for a dot plot and for the entropy in an overview."/>
        <conditional name="picture">
            <param argument="--kind" type="select" label="Type of drawing">
                <option value="auto" selected="true">2D layout, or an overview for a long RNA</option>
                <option value="layout">2D layout</option>
                <option value="arcs">Arc diagram</option>
                <option value="dotplot">Dot plot of pair probabilities</option>
                <option value="overview">Genome overview</option>
            </param>
            <when value="auto">
                <expand macro="colors"/>
            </when>
            <when value="layout">
                <expand macro="colors"/>
            </when>
            <when value="arcs">
                <expand macro="colors"/>
                <param argument="--reference" type="data" format="@STRUCTURE_TYPES@" multiple="true" optional="true" label="Structures to compare with" help="Drawn below the sequence. Records are matched by name, or else by sequence."/>
            </when>
            <when value="dotplot">
                <expand macro="reactivity"/>
            </when>
            <when value="overview">
                <expand macro="reactivity"/>
            </when>
        </conditional>
        <conditional name="file">
            <param argument="--format" type="select" label="File format">
                <option value="png" selected="true">PNG, to view in Galaxy</option>
                <option value="svg">SVG, to download and edit</option>
                <option value="pdf">PDF</option>
            </param>
            <when value="png">
                <param argument="--dpi" type="integer" min="30" max="1200" optional="true" label="Resolution in dots per inch" help="If empty: 300, or less for a very large image."/>
            </when>
            <when value="svg"/>
            <when value="pdf"/>
        </conditional>
        <param name="single" type="boolean" checked="false" label="One dataset instead of a collection" help="A PDF gets one page per record. A PNG or SVG can contain only one record."/>
        <section name="records" title="Records to draw">
            <param name="names" argument="--name" type="text" area="true" optional="true" label="Only records with these names" help="One per line: a whole header without the &gt;, its first word, or the name shown in a collection.">
                <expand macro="unsanitized"/>
            </param>
            <param argument="--first" type="integer" min="1" optional="true" label="Only this many, from the start" help="Needed to draw more than 100."/>
        </section>
        <section name="view" title="Region, numbering and highlights">
            <expand macro="quoted_text" argument="--region" label="Draw only this region" help="Such as 13460-13560, inclusive, in the drawing's numbering."/>
            <param argument="--offset" type="integer" value="0" label="Numbering offset" help="Added to every position, so that the first nucleotide is numbered offset + 1."/>
            <expand macro="quoted_text" argument="--highlight" area="true" label="Highlighted ranges" help="One per line, with an optional label, such as 13462-13468:Slippery site"/>
        </section>
        <section name="reactivities" title="Reactivity options">
            <param argument="--reactivity-scale" type="select" label="Colour scale">
                <option value="auto" selected="true">SHAPE classes for a normalised profile, else relative</option>
                <option value="shape">SHAPE classes: below 0.4, 0.4 to 0.85, above 0.85</option>
                <option value="relative">Relative: from 0 to the 95th percentile</option>
            </param>
            <expand macro="profile" area="false" help="Needed if the file has several profiles for one sequence; the job's error message lists them."/>
        </section>
        <expand macro="validation">
            <expand macro="max_length"/>
        </expand>
    </inputs>
    <outputs>
        <!-- Always present: Galaxy shows a failed job's message on a dataset, but not on an empty collection. -->
        <data name="drawing" format="png" label="${tool.name} on ${on_string}: ${'drawing' if $single else 'first drawing'}">
            <change_format>
                <when input="file.format" value="svg" format="svg"/>
                <when input="file.format" value="pdf" format="pdf"/>
            </change_format>
        </data>
        <expand macro="picture_collection" type="png" filter="not single and file['format'] == 'png'"/>
        <expand macro="picture_collection" type="svg" filter="not single and file['format'] == 'svg'"/>
        <expand macro="picture_collection" type="pdf" filter="not single and file['format'] == 'pdf'"/>
    </outputs>
    <tests>
        <test expect_num_outputs="2">
            <param name="structures" value="known.dbn" ftype="dbn"/>
            <section name="records">
                <!-- The name that a collection shows for "tRNA-Phe yeast" -->
                <param name="names" value="tRNA-Phe_yeast&#10;MMTV_pseudoknot"/>
            </section>
            <output name="drawing" ftype="png">
                <expand macro="is_png"/>
            </output>
            <output_collection name="png_drawings" type="list" count="2">
                <element name="tRNA-Phe_yeast" ftype="png">
                    <expand macro="is_png"/>
                </element>
            </output_collection>
        </test>
        <!-- Arcs over a reference, coloured by reactivity, for a region of one named record. A label stays text. -->
        <test expect_num_outputs="2">
            <param name="structures" value="known.dbn" ftype="dbn"/>
            <conditional name="picture">
                <param name="kind" value="arcs"/>
                <param name="color_by" value="reactivity"/>
                <param name="reactivity" value="hairpin.shape" ftype="tabular"/>
                <param name="reference" value="hairpin.dbn" ftype="dbn"/>
            </conditional>
            <conditional name="file">
                <param name="format" value="svg"/>
            </conditional>
            <section name="records">
                <param name="names" value="hairpin"/>
            </section>
            <section name="view">
                <param name="region" value="102-125"/>
                <param name="offset" value="100"/>
                <param name="highlight" value="112-115:5' $(echo loop); #1"/>
            </section>
            <section name="reactivities">
                <param name="reactivity_scale" value="shape"/>
            </section>
            <output_collection name="svg_drawings" type="list" count="1">
                <element name="hairpin" ftype="svg">
                    <assert_contents>
                        <is_valid_xml/>
                        <has_text_matching expression="(?i)reactivity"/>
                        <has_text_matching expression="(?i)reference"/>
                        <has_text text="$(echo loop); #1"/>
                        <has_text text="&gt;110&lt;"/>
                    </assert_contents>
                </element>
            </output_collection>
        </test>
        <test expect_num_outputs="1">
            <param name="structures" value="rough.dbn" ftype="dbn"/>
            <param name="probabilities" value="pseudoknot_probabilities.tsv" ftype="tabular"/>
            <conditional name="picture">
                <param name="kind" value="dotplot"/>
            </conditional>
            <conditional name="file">
                <param name="format" value="pdf"/>
            </conditional>
            <param name="single" value="true"/>
            <section name="records">
                <param name="names" value="MMTV_pseudoknot"/>
                <param name="first" value="1"/>
            </section>
            <output name="drawing" ftype="pdf">
                <assert_contents>
                    <has_size min="3000"/>
                </assert_contents>
            </output>
            <assert_command>
                <has_text text="--kind 'dotplot' --probabilities 'probabilities/pseudoknot_probabilities.tabular'"/>
            </assert_command>
        </test>
        <!-- A name reaches the command unchanged -->
        <test expect_failure="true" expect_exit_code="1">
            <param name="structures" value="known.dbn" ftype="dbn"/>
            <section name="records">
                <param name="names" value="hairpin&#10;5' $(echo end); #1"/>
            </section>
            <expand macro="fails_with" message="no record named .5' \$\(echo end\); #1"/>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Draws RNA secondary structures, one image per record, with the pairs of pseudoknots in a separate colour. The
output is a collection, and one of its drawings as a separate dataset for a quick look.

@HELP_PICTURE@

**Types of drawing**

- The **2D layout** shows stems and loops.
- The **arc diagram** keeps the sequence on a line, with nested pairs above it and pseudoknotted pairs below.
  Given a structure to compare with, it draws that below instead, and marks the pairs that the two share.
- The **dot plot** shows every pair's probability, including competing stems that were not selected.
- The **genome overview** plots reactivity, entropy, well-determined regions and arcs along a long RNA. Draw a
  *region* of it as a 2D layout to see the detail.

**Colours**

To colour by **pair probability**, give either the JSON from *KnotFold predict* as the structures, or its pair
probabilities together with a dot-bracket dataset. To draw a consensus coloured by **support**, give the alignment
from *KnotFold consensus*, or any Stockholm alignment with a consensus structure.

Most Galaxy servers show an SVG as text. Download it to see it; its labels can be edited.
    ]]></help>
    <expand macro="citations"/>
</tool>
