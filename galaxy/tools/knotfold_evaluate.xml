<tool id="knotfold_evaluate" name="KnotFold evaluate" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>predicted RNA structures against known ones</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="edam" operation="operation_2518"/>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
@FUNCTIONS@
$link_datasets('predicted', $predicted)
$link_datasets('known', $known)

knotfold-tool evaluate predicted known
@INPUT_FORMAT@
@MAX_LENGTH@
#if $invalid.reference_format
    --reference-format '$invalid.reference_format'
#end if
--pairs '$pairs'
$slip
$strict
--output '$means'
--records '$records'
    ]]></command>
    <inputs>
        <expand macro="multiple_structures" name="predicted" label="Predicted structures" help="Required. @STRUCTURE_HELP@"/>
        <expand macro="multiple_structures" name="known" label="Known structures" help="Required. In any of the same formats. Records are matched by name, or else by sequence."/>
        <param argument="--pairs" type="select" label="Pairs to score">
            <option value="canonical" selected="true">A-U, G-C and G-U pairs that enclose at least 3 nt</option>
            <option value="any">All pairs</option>
        </param>
        <expand macro="flag" argument="--slip" label="Allow pairs to slip by one nucleotide" help="A pair also counts as correct if one of its ends is off by one position."/>
        <expand macro="flag" argument="--strict" label="Fail if a record cannot be scored" help="Otherwise a record that is in one input only, or whose two sequences differ, is listed and excluded from the means."/>
        <expand macro="validation">
            <expand macro="input_format" argument="--reference-format" label="Format of the known structures"/>
            <expand macro="max_length"/>
        </expand>
    </inputs>
    <outputs>
        <data name="means" format="tabular" label="${tool.name} on ${on_string}: means"/>
        <data name="records" format="tabular" label="${tool.name} on ${on_string}: records"/>
    </outputs>
    <tests>
        <!-- 16 of the tRNA's 21 pairs are correct. The other five have slipped, and only one of those is canonical. -->
        <test expect_num_outputs="2">
            <param name="predicted" value="rough.dbn" ftype="dbn"/>
            <param name="known" value="known.dbn" ftype="dbn"/>
            <output name="means" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="all\t[^\t]*\t2\t0\.9706\t0\.8810\t0\.9211\t.*"/>
                </assert_contents>
            </output>
            <output name="records" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="tRNA-Phe yeast\tscored\t.*\t76\tnone\t17\t21\t16\t.*"/>
                    <has_line_matching expression="hairpin\tno prediction\t*"/>
                </assert_contents>
            </output>
        </test>
        <test expect_num_outputs="2">
            <param name="predicted" value="rough.dbn,hairpin.dbn" ftype="dbn"/>
            <param name="known" value="known.dbn" ftype="dbn"/>
            <param name="pairs" value="any"/>
            <param name="slip" value="true"/>
            <param name="strict" value="true"/>
            <output name="means" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="all\t[^\t]*\t3(\t1(\.0*)?){3}\t.*"/>
                </assert_contents>
            </output>
        </test>
        <test expect_failure="true" expect_exit_code="1">
            <param name="predicted" value="rough.dbn" ftype="dbn"/>
            <param name="known" value="rough.dbn,known.dbn" ftype="dbn"/>
            <expand macro="fails_with" message="against itself"/>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Compares predicted RNA structures with known ones, pair by pair. The predictions can come from any program. Each
input can be one dataset, several, or a collection. The job fails if a dataset is in both inputs.

The **records** table has one row per RNA. The **means** table averages over all of them, and then by the known
structure's pseudoknot type, its length and, if the input gives one, its family.

============= =================================================================================
Metric        Meaning (1 is perfect)
============= =================================================================================
precision     The fraction of the predicted pairs that are correct (PPV)
recall        The fraction of the known pairs that were predicted (sensitivity)
f1            Their harmonic mean, which is the usual figure to report
mcc           Matthews' correlation coefficient over all possible pairs
compatible_f1 F1 that ignores extra pairs which do not conflict with the known structure. Use it
              when the known structures are family consensus structures
============= =================================================================================

Precision, recall and F1 are also given for three classes of pairs: *pseudoknot_free* pairs cross no other pair,
*crossing* pairs cross at least one, and *pseudoknotted* pairs are the fewest whose removal leaves no crossing.

Allowing pairs to slip raises every metric, so compare only results with the same settings.
    ]]></help>
    <expand macro="citations"/>
</tool>
