<tool id="knotfold_convert" name="KnotFold convert" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>RNA structures between formats, or merge and split them</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="edam" operation="operation_0335"/>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
@FUNCTIONS@
#if not $structures and not $other_structures
    echo 'knotfold-tool: error: select at least one dataset of structures' >&2 && exit 2;
#end if
$link_datasets('input', $structures)
$link_datasets('other', $other_structures)

knotfold-tool convert ${' '.join($linked.values())}
@INPUT_FORMAT@
@MAX_LENGTH@
@STRUCTURE_OUTPUTS@
$remove.remove_pseudoknots
$remove.remove_noncanonical
$remove.remove_triples
--min-hairpin '$remove.min_hairpin'
$invalid.skip_invalid
    ]]></command>
    <inputs>
        <expand macro="multiple_structures" name="structures" min="0" label="Structures" help="Dot-bracket, CT, Stockholm or JSON. Several datasets, or a collection, are merged in order."/>
        <param name="other_structures" type="data" format="tabular,txt" multiple="true" optional="true" label="Structures in other formats" help="bpseq, a table of pairs or of records, or an upload that Galaxy typed as txt or fasta. They are added after the structures above."/>
        <expand macro="formats"/>
        <section name="remove" title="Remove pairs">
            <expand macro="flag" argument="--remove-pseudoknots" label="Remove pseudoknots" help="Keeps the largest set of pairs that do not cross."/>
            <expand macro="flag" argument="--remove-noncanonical" label="Remove non-canonical pairs" help="Keeps A-U, G-C and G-U."/>
            <expand macro="flag" argument="--remove-triples" label="Remove base triples" help="Keeps one partner per nucleotide."/>
            <param argument="--min-hairpin" type="integer" min="0" value="0" label="Remove pairs that enclose fewer nucleotides than this" help="ViennaRNA's tools need 3."/>
        </section>
        <expand macro="collections"/>
        <expand macro="validation">
            <expand macro="skip_invalid" where="the job's messages"/>
            <expand macro="max_length"/>
        </expand>
    </inputs>
    <outputs>
        <expand macro="structure_outputs"/>
    </outputs>
    <tests>
        <!-- Two formats merged in order. The bpseq file has no name in it, so it gets its dataset's. -->
        <test expect_num_outputs="4">
            <param name="structures" value="rough.dbn" ftype="dbn"/>
            <param name="other_structures" value="hairpin.bpseq" ftype="txt"/>
            <param name="formats" value="dbn,ct,nested-dbn"/>
            <section name="split">
                <param name="formats" value="stockholm"/>
            </section>
            <output name="out_dbn" ftype="dbn">
                <assert_contents>
                    <has_text_matching expression="(?s)^&gt;tRNA-Phe yeast\n.*&gt;MMTV_pseudoknot\n.*&gt;hairpin\n"/>
                    <has_line line="[[[[[..((((((.]]]]]........))))))."/>
                </assert_contents>
            </output>
            <output name="out_ct" ftype="ct">
                <assert_contents>
                    <has_line_matching expression=" *1 G +0 +2 +19 +1"/>
                </assert_contents>
            </output>
            <output name="out_nested_dbn" ftype="dbn">
                <assert_contents>
                    <has_line line=".......((((((..............))))))."/>
                </assert_contents>
            </output>
            <output_collection name="out_stockholm_records" type="list" count="3">
                <element name="MMTV_pseudoknot" ftype="stockholm">
                    <assert_contents>
                        <has_text text="AAAAA..&lt;&lt;&lt;&lt;&lt;&lt;.aaaaa"/>
                    </assert_contents>
                </element>
            </output_collection>
        </test>
        <!-- Removing pairs, and skipping a broken record -->
        <test expect_num_outputs="1">
            <param name="structures" value="unbalanced.dbn" ftype="dbn"/>
            <section name="remove">
                <param name="remove_pseudoknots" value="true"/>
                <param name="remove_noncanonical" value="true"/>
                <param name="remove_triples" value="true"/>
                <param name="min_hairpin" value="3"/>
            </section>
            <section name="invalid">
                <param name="skip_invalid" value="true"/>
            </section>
            <output name="out_dbn" ftype="dbn">
                <assert_contents>
                    <has_n_lines n="3"/>
                    <has_line line=".((((....))))......."/>
                </assert_contents>
            </output>
            <assert_stderr>
                <has_text text="broken"/>
            </assert_stderr>
        </test>
        <test expect_failure="true" expect_exit_code="1">
            <param name="structures" value="unbalanced.dbn" ftype="dbn"/>
            <expand macro="fails_with" message="input/unbalanced.dbn.*broken"/>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Rewrites RNA structures in other formats. It also **merges** several datasets or a collection into one dataset,
and **splits** a dataset into a collection with one element per record.

The input format is detected from the content. An unnamed record is named after its dataset. For a Stockholm
alignment, the consensus structure is projected onto each sequence.

The other KnotFold tools take dot-bracket, CT, Stockholm and JSON. Convert bpseq or a table of pairs to JSON here to
use it with them.

No pair is removed unless you request it. If a format cannot store a structure, the job fails and names one that can.

@HELP_DOT_BRACKET@

**Formats**

@HELP_FORMATS@
    ]]></help>
    <expand macro="citations"/>
</tool>
