<tool id="knotfold_merge_tables" name="KnotFold merge tables" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>of several jobs under one header</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="edam" operation="operation_3436"/>
    <requirements>
        <requirement type="package" version="5.3.1">gawk</requirement>
    </requirements>
    <command detect_errors="exit_code"><![CDATA[
@FUNCTIONS@
$link_datasets('input', $tables)

awk -f '$program' $linked['input'] > '$merged'
    ]]></command>
    <configfiles>
        <configfile name="program"><![CDATA[#raw
NR == 1 { header = $0; first = FILENAME }
FNR == 1 && $0 != header {
    print "knotfold-tool: error: " FILENAME " has a different header line from " first > "/dev/stderr"
    exit 1
}
NR == 1 || FNR > 1
#end raw]]></configfile>
    </configfiles>
    <inputs>
        <param name="tables" type="data" format="tabular" multiple="true" optional="true" min="1" label="Tables" help="Required. Datasets or a collection, all with the same first line."/>
    </inputs>
    <outputs>
        <data name="merged" format="tabular" label="${tool.name} on ${on_string}"/>
    </outputs>
    <tests>
        <test expect_num_outputs="1">
            <param name="tables" value="pseudoknot_probabilities.tsv,pseudoknot_probabilities.tsv" ftype="tabular"/>
            <output name="merged" ftype="tabular">
                <assert_contents>
                    <has_n_lines n="25"/>
                    <has_line_matching expression="name\ti\tj\tprobability" n="1"/>
                </assert_contents>
            </output>
        </test>
        <test expect_failure="true" expect_exit_code="1">
            <param name="tables" value="pseudoknot_probabilities.tsv,hairpin.shape" ftype="tabular"/>
            <expand macro="fails_with" message="different header"/>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Concatenates tables in order, and keeps the header line once. Use it on the summaries or other tables that
*KnotFold predict* gives when it runs on a collection of FASTA chunks. To merge the structures themselves, use
*KnotFold convert*.

The job fails if the tables' first lines differ.
    ]]></help>
    <expand macro="citations"/>
</tool>
