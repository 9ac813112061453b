<tool id="knotfold_annotate" name="KnotFold annotate" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>the stems, loops and pseudoknots of RNA structures</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="edam" operation="operation_2439"/>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
@FUNCTIONS@
$link_datasets('input', $structures)

knotfold-tool annotate $linked['input']
@INPUT_FORMAT@
@MAX_LENGTH@
#if $elements
    --elements '$elements'
#end if
#if $pseudoknots
    --pseudoknots '$pseudoknots'
#end if
#if $bases
    --bases '$bases'
#end if
#if $summary
    --summary '$summary' --energy
#end if
    ]]></command>
    <inputs>
        <expand macro="structures" help="JSON from KnotFold predict also has each pair's probability."/>
        <param name="tables" type="select" multiple="true" optional="false" label="Tables">
            <option value="elements" selected="true">Stems and loops</option>
            <option value="pseudoknots" selected="true">Pseudoknots, with their positions and types</option>
            <option value="bases">One row per nucleotide</option>
            <option value="summary">Summary: pairs, pseudoknot type and free energy of each structure</option>
        </param>
        <expand macro="validation">
            <expand macro="max_length"/>
        </expand>
    </inputs>
    <outputs>
        <expand macro="table_output" name="elements" label="stems and loops" filter="'elements' in tables"/>
        <expand macro="table_output" name="pseudoknots" label="pseudoknots" filter="'pseudoknots' in tables"/>
        <expand macro="table_output" name="bases" label="bases" filter="'bases' in tables"/>
        <expand macro="table_output" name="summary" label="summary" filter="'summary' in tables"/>
    </outputs>
    <tests>
        <test expect_num_outputs="4">
            <param name="structures" value="known.dbn" ftype="dbn"/>
            <param name="tables" value="elements,pseudoknots,bases,summary"/>
            <output name="elements" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="tRNA-Phe yeast\tS\d\tstem\t.*" n="4"/>
                    <has_line_matching expression="hairpin\tH1\thairpin\w*\t12\.\.15\t4\t\tGAAA\t.*"/>
                </assert_contents>
            </output>
            <output name="pseudoknots" ftype="tabular">
                <assert_contents>
                    <has_n_lines n="2"/>
                    <has_line_matching expression="MMTV_pseudoknot\tPK1\tH\t1\t33\t.*"/>
                </assert_contents>
            </output>
            <output name="bases" ftype="tabular">
                <assert_contents>
                    <has_n_lines n="137"/>
                    <has_line_matching expression="tRNA-Phe yeast\t1\tG\t72\tS1\t.*"/>
                </assert_contents>
            </output>
            <output name="summary" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="hairpin\t26\t11\t0\tnone\t0\t-2\d\.\d+"/>
                </assert_contents>
            </output>
        </test>
        <test expect_failure="true" expect_exit_code="1">
            <param name="structures" value="pseudoknot_probabilities.tsv" ftype="dbn"/>
            <expand macro="fails_with" message="probabilit.*not a file of sequences or structures"/>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Lists the elements of RNA structures in tables for Galaxy's *Filter* and *Sort* tools.
Positions are 1-based, and ``4..9`` includes both ends.

- **Stems and loops:** each stem, hairpin, bulge, interior loop, multiloop and unpaired end, with its positions
  and sequence.
- **Pseudoknots:** each group of stems that cross each other, with its type and stem lengths.
- **Bases:** each nucleotide's partner, and the stem or loop that contains it.
- **Summary:** each structure's pair counts, and ViennaRNA's free energy of its nested part in kcal/mol.

With JSON from *KnotFold predict* as the input, the tables also have pair and pseudoknot probabilities.

======= ======================= ===========================================================
Type    Order of the stems      Description
======= ======================= ===========================================================
H       ``( [ ) ]``             A hairpin loop pairs with a segment outside its stem
K       ``( [ ) ( ] )``         Two hairpin loops pair with each other (kissing hairpins)
L       ``( [ { ) ] }``         Three stems that all cross
M       ``( [ { ) ( ] } )``     Four stems
complex any other
======= ======================= ===========================================================

An H-type pseudoknot:

@HELP_PICTURE@
    ]]></help>
    <expand macro="citations">
        <expand macro="viennarna_citation"/>
    </expand>
</tool>
