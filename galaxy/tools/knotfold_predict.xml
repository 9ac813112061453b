<tool id="knotfold_predict" name="KnotFold predict" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>RNA secondary structure, pseudoknots included</description>
    <macros>
        <import>macros.xml</import>
        <xml name="first">
            <param name="first" type="integer" min="1" value="10" label="Draw at most this many structures" help="The first ones in the input."/>
        </xml>
    </macros>
    <expand macro="edam" operation="operation_0278"/>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
@LINK_SEQUENCES@
@LINK_PROBING_DATA@
@COPY_MODELS@

knotfold-tool predict
@FOLDING_OPTIONS@
@MODEL_OPTIONS@
@PROBING_OPTIONS@
$circular
#if str($decoding.max_span)
    --max-span '$decoding.max_span'
#end if
@MAX_LENGTH@
@THREADS@
@MEMORY@

#if $drawings.kind != 'none'
    --output-as json to_draw.json
    && (knotfold-tool draw to_draw.json --first '$drawings.first' --output-dir drawings
    #if $drawings.kind != 'auto'
        --kind '$drawings.kind'
    #end if
    @OR_WARN@)
#end if
    ]]></command>
    <expand macro="pasted_files"/>
    <inputs>
        <expand macro="sequences">
            <expand macro="reagent"/>
        </expand>
        <expand macro="circular"/>
        <expand macro="formats"/>
        <expand macro="tables"/>
        <expand macro="energy"/>
        <conditional name="drawings">
            <param name="kind" type="select" label="Drawings" help="PNG images with the nucleotides coloured by pair probability. KnotFold draw has more options.">
                <option value="auto" selected="true">2D layout, or an overview for a long RNA</option>
                <option value="layout">2D layout</option>
                <option value="arcs">Arc diagram</option>
                <option value="none">None</option>
            </param>
            <when value="auto">
                <expand macro="first"/>
            </when>
            <when value="layout">
                <expand macro="first"/>
            </when>
            <when value="arcs">
                <expand macro="first"/>
            </when>
            <when value="none"/>
        </conditional>
        <expand macro="evidence"/>
        <expand macro="genome"/>
        <expand macro="models"/>
        <expand macro="decoding">
            <expand macro="triples_and_suboptimal"/>
            <expand macro="max_span" help="If empty there is no limit, but in an RNA too long to fold whole only strong helices span more than 600 nt."/>
        </expand>
        <expand macro="collections"/>
        <expand macro="validation">
            <expand macro="skip_invalid"/>
            <expand macro="max_length" value="500000"/>
        </expand>
    </inputs>
    <outputs>
        <expand macro="folding_outputs"/>
        <expand macro="picture_collection" type="png" filter="drawings['kind'] != 'none'"/>
    </outputs>
    <tests>
        <!-- Default options -->
        <test expect_num_outputs="3">
            <conditional name="input">
                <param name="sequences" value="rnas.fasta" ftype="fasta"/>
            </conditional>
            <output name="out_dbn" ftype="dbn">
                <metadata name="sequences" value="3"/>
                <assert_contents>
                    <has_n_lines n="9"/>
                    <has_text_matching expression="&gt;tRNA-Phe yeast\nGCGGAUUUAG[ACGU]{66}\n.\({5}.{60}\){5}.{5}\n"/>
                    <has_text_matching expression="&gt;hairpin\nGGCAGCUCGGCGAAAGCCGAGCUGCC\n.\({10}\.{4}\){10}.\n"/>
                </assert_contents>
            </output>
            <output name="summary" ftype="tabular">
                <assert_contents>
                    <has_n_lines n="4"/>
                    <has_line_matching expression="name\tlength\tpairs\tknotted_pairs\tknot_type\tpotential\tconfidence\texpected_f1\t.*"/>
                    <has_line_matching expression="hairpin\t26\t\d+\t0\tnone\t-\d.*"/>
                </assert_contents>
            </output>
            <output_collection name="png_drawings" type="list" count="3">
                <element name="tRNA-Phe_yeast" ftype="png">
                    <expand macro="is_png"/>
                </element>
            </output_collection>
            <assert_command>
                <has_text text="--model 'hybrid'"/>
                <has_text text="--threads &quot;${GALAXY_SLOTS:-1}&quot;"/>
            </assert_command>
        </test>
        <!-- Gzipped input and every kind of output -->
        <test expect_num_outputs="18">
            <conditional name="input">
                <param name="sequences" value="rnas.fasta.gz" ftype="fasta.gz"/>
            </conditional>
            <param name="formats" value="dbn,ct,bpseq,stockholm,nested-dbn,pairs,table,json,fasta"/>
            <param name="tables" value="summary,probabilities,paired,accessibility,pseudoknots,regions"/>
            <param name="segment_length" value="4"/>
            <param name="energy" value="true"/>
            <conditional name="drawings">
                <param name="kind" value="arcs"/>
                <param name="first" value="1"/>
            </conditional>
            <section name="split">
                <param name="formats" value="ct,nested-dbn"/>
            </section>
            <output name="out_ct" ftype="ct">
                <assert_contents>
                    <has_n_lines n="139"/>
                    <has_line_matching expression=" *76 +ENERGY = .* tRNA-Phe yeast"/>
                </assert_contents>
            </output>
            <output name="out_bpseq" ftype="txt">
                <assert_contents>
                    <has_line line="5 G 22"/>
                </assert_contents>
            </output>
            <output name="out_stockholm" ftype="stockholm">
                <assert_contents>
                    <has_text text="#=GC SS_cons" n="3"/>
                </assert_contents>
            </output>
            <output name="out_nested_dbn" ftype="dbn">
                <assert_contents>
                    <has_line_matching expression="[.()]+" n="3"/>
                </assert_contents>
            </output>
            <output name="out_pairs" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="hairpin\t5\t22\tG\tC\tno\t[01].*"/>
                </assert_contents>
            </output>
            <output name="out_table" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="hairpin\t.*,5-22,.*"/>
                </assert_contents>
            </output>
            <output name="out_json" ftype="json">
                <assert_contents>
                    <has_json_property_with_text property="name" text="MMTV_pseudoknot"/>
                </assert_contents>
            </output>
            <output name="out_fasta" ftype="fasta">
                <metadata name="sequences" value="3"/>
            </output>
            <output name="pair_probabilities" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="hairpin\t5\t22\t(0\.[5-9]|1).*"/>
                </assert_contents>
            </output>
            <output name="paired" ftype="tabular">
                <assert_contents>
                    <has_n_lines n="137"/>
                    <has_text_matching expression="^name\t.*\tentropy\n"/>
                </assert_contents>
            </output>
            <output name="summary" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="hairpin\t.*\t-[12]\d\.\d+"/>
                </assert_contents>
            </output>
            <output name="pseudoknots" ftype="tabular">
                <assert_contents>
                    <has_text_matching expression="^name\tpseudoknot\t.*\tprobability\t"/>
                </assert_contents>
            </output>
            <output name="accessibility" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="hairpin\t12\t15\t(0\.[5-9]|1).*"/>
                </assert_contents>
            </output>
            <output name="regions" ftype="tabular">
                <assert_contents>
                    <has_text_matching expression="^name\tregion\t"/>
                </assert_contents>
            </output>
            <output_collection name="out_ct_records" type="list" count="3">
                <element name="hairpin" ftype="ct">
                    <assert_contents>
                        <has_n_lines n="27"/>
                    </assert_contents>
                </element>
            </output_collection>
            <output_collection name="out_nested_dbn_records" type="list" count="3">
                <element name="tRNA-Phe_yeast" ftype="dbn">
                    <assert_contents>
                        <has_line line="&gt;tRNA-Phe yeast"/>
                    </assert_contents>
                </element>
            </output_collection>
            <output_collection name="png_drawings" type="list" count="1">
                <element name="tRNA-Phe_yeast" ftype="png">
                    <expand macro="is_png"/>
                </element>
            </output_collection>
        </test>
        <!-- Pasted text stays text, forced pairs are kept, two strands pair, and invalid records are listed -->
        <test expect_num_outputs="3">
            <conditional name="input">
                <param name="source" value="pasted"/>
                <param name="text" value="&gt;5' &quot;knot&quot; $(echo x) `y`; #if $é&#10;ggcgcagtgggctagcgcc&#10;actcaaaaggcccat&#10;&gt;protein&#10;MKVLEEFPQILE&#10;&gt;long&#10;GGGGGGGGGGAAAAAAAAAACCCCCCCCCCAAAAAAAAAAA&#10;&gt;duplex&#10;GCGGCAGCGUCC&amp;GGACGCUGCCGC"/>
            </conditional>
            <conditional name="drawings">
                <param name="kind" value="none"/>
            </conditional>
            <section name="evidence">
                <conditional name="constraints">
                    <param name="source" value="pasted"/>
                    <param name="text" value="&gt;5'&#10;(((((xx[[[[[[x)))))xxxxxxxx]]]]]]x"/>
                </conditional>
            </section>
            <section name="invalid">
                <param name="skip_invalid" value="true"/>
                <param name="max_length" value="40"/>
            </section>
            <output name="out_dbn" ftype="dbn">
                <assert_contents>
                    <has_n_lines n="6"/>
                    <has_line_matching expression=".\({10}.&amp;.\){10}."/>
                    <has_line line="&gt;5' &quot;knot&quot; $(echo x) `y`; #if $é"/>
                    <has_line line="GGCGCAGUGGGCUAGCGCCACUCAAAAGGCCCAU"/>
                    <has_line line="[[[[[..((((((.]]]]]........))))))."/>
                </assert_contents>
            </output>
            <output name="skipped" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="protein\tpasted_sequences\t.*"/>
                    <has_line_matching expression="long\t.*41.*40.*"/>
                </assert_contents>
            </output>
        </test>
        <!-- Averaged models, the decoding options, and a one-record profile for an unnamed sequence -->
        <test expect_num_outputs="2">
            <conditional name="input">
                <param name="source" value="pasted"/>
                <param name="text" value="GGCAGCUCGGCGAAAGCCGAGCUGCC"/>
            </conditional>
            <conditional name="drawings">
                <param name="kind" value="none"/>
            </conditional>
            <section name="evidence">
                <param name="shape" value="hairpin.shape" ftype="tabular"/>
                <param name="dms" value="hairpin.shape" ftype="tabular"/>
            </section>
            <section name="models">
                <conditional name="choice">
                    <param name="bundled" value="hybrid,knotfold,transufold"/>
                </conditional>
            </section>
            <section name="decoding">
                <param name="decoder" value="nested"/>
                <param name="penalty" value="3.5"/>
                <param name="pairs" value="canonical"/>
                <param name="min_hairpin" value="4"/>
                <param name="lone_pairs" value="allow"/>
                <param name="max_span" value="21"/>
            </section>
            <output name="out_dbn" ftype="dbn">
                <assert_contents>
                    <has_line_matching expression="\.\.[.(]*\({5}[.()]*\.\."/>
                </assert_contents>
            </output>
            <output name="summary" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="seq1\t26\t.*\t21\t3\.50*\t(?i:shape,dms)\t1\t.*"/>
                </assert_contents>
            </output>
            <assert_command>
                <has_text text="--model 'hybrid' --model 'knotfold' --model 'transufold'"/>
                <has_text text="--decoder 'nested' --lambda '3.5' --pairs 'canonical' --min-hairpin '4' --lone-pairs"/>
            </assert_command>
        </test>
        <!-- A model from the history, which always returns this pseudoknot -->
        <test expect_num_outputs="2">
            <conditional name="input">
                <param name="source" value="pasted"/>
                <param name="text" value="GGCGCAGUGGGCUAGCGCCACUCAAAAGGCCCAU"/>
            </conditional>
            <conditional name="drawings">
                <param name="kind" value="none"/>
            </conditional>
            <section name="models">
                <conditional name="choice">
                    <param name="source" value="history"/>
                    <param name="own" value="fixed_pseudoknot.onnx" ftype="onnx"/>
                </conditional>
            </section>
            <output name="out_dbn" ftype="dbn">
                <assert_contents>
                    <has_line line="[[[[[..((((((.]]]]]........))))))."/>
                </assert_contents>
            </output>
            <assert_command>
                <has_text text="--model " n="1"/>
                <has_text text="--model 'models/model_1.onnx'"/>
            </assert_command>
        </test>
        <!-- A circular RNA from a probing file that includes its sequence, with tracks at a given locus -->
        <test expect_num_outputs="7">
            <conditional name="input">
                <param name="source" value="other"/>
                <param name="sequences" value="hairpin.shape" ftype="tabular"/>
                <param name="reagent" value="shape"/>
            </conditional>
            <param name="circular" value="true"/>
            <conditional name="drawings">
                <param name="kind" value="none"/>
            </conditional>
            <section name="genome">
                <param name="tracks" value="true"/>
                <param name="locus" value="chr2:101-126(-)"/>
            </section>
            <output name="summary" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="hairpin\t26\t.*\tshape\t.*"/>
                </assert_contents>
            </output>
            <output name="out_dbn" ftype="dbn">
                <assert_contents>
                    <!-- The ends of the stem stay open, because they close a second hairpin loop. -->
                    <has_line_matching expression="\.\.+\({5,}\.+\){5,}\.\.+"/>
                </assert_contents>
            </output>
            <output name="helix_track" ftype="bed12">
                <assert_contents>
                    <has_line_matching expression="chr2\t10\d\t12\d\t.*\t-\t.*"/>
                </assert_contents>
            </output>
            <output name="paired_track" ftype="bedgraph">
                <assert_contents>
                    <has_text_matching expression="^chr2\t100\t"/>
                </assert_contents>
            </output>
            <output name="arc_track" ftype="tabular">
                <assert_contents>
                    <has_text text="chr2"/>
                </assert_contents>
            </output>
        </test>
        <!-- A protein -->
        <test expect_failure="true" expect_exit_code="1">
            <conditional name="input">
                <param name="source" value="pasted"/>
                <param name="text" value="&gt;insulin&#10;FVNQHLCGSHLVEALYLVCGERGFFYTPKT"/>
            </conditional>
            <expand macro="fails_with" message="insulin.*protein"/>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Predicts the base pairs of an RNA, including the crossing pairs of pseudoknots. A model gives every possible pair a
probability, and a decoder finds the structure that agrees best with those probabilities.

The defaults suit most RNAs, and give the structures, a summary and a drawing of each of the first ten. DNA letters,
lower case and IUPAC codes are accepted. To fold two or more strands together, join them with ``&``, as in
``GGGAAACCC&GGGUUUCCC``.

@HELP_DOT_BRACKET@

@HELP_PICTURE@

**How far to trust a structure**

**expected_f1** in the summary is the model's estimate of its own accuracy. At 0.8 or more, most pairs are usually
right; at 0.5, about half are. It is calibrated on average, and can be far off for one RNA, so use it to rank and
filter predictions and not as evidence for a structure. The drawings show *which* stems are reliable: they colour
each nucleotide by its pair probability.

Predictions are best for RNAs that resemble a well-studied family. They are less reliable for new families, for long
RNAs and mRNAs, and for pseudoknots. Probing data help, and so do related sequences: see *KnotFold consensus*.

@HELP_SUMMARY@

**Formats**

@HELP_FORMATS@

**Options**

- **Probing data** (SHAPE or DMS) make reactive nucleotides less likely to pair. Give normalised reactivities, with
  -999 or NA for a missing value. A ShapeMapper, RNA Framework or RDAT file that includes its sequence can be the
  only input.
- **Constraints** always hold in the result, and may include pseudoknots.
- **Accessibility** is the probability that a whole segment is unpaired, as needed to choose an siRNA or antisense
  site. For alternative conformations use *KnotFold sample*, and for mutations *KnotFold variants*.
- **Genomes** are folded in overlapping windows. Request the tracks, the well-determined regions (low entropy and
  low reactivity) and the pseudoknot table, which Galaxy's *Sort* can rank by probability.
- **Model.** Keep *hybrid* unless you are comparing methods. *knotfold* and *transufold* follow the networks of
  the two papers below, with weights trained for this tool, not the authors' own.
- **Pair selection.** By default a structure has only A-U, G-C and G-U pairs, hairpin loops of at least 3 nt and no
  lone pairs, so that any RNA tool accepts it. Raise the cost of forming a pair to keep only the most probable stems.
- **Many sequences.** Turn on *Skip invalid records*. To use a cluster, run the tool on a collection of FASTA
  chunks, then merge the results with *KnotFold convert* and *KnotFold merge tables*.
    ]]></help>
    <expand macro="citations">
        <citation type="doi">10.3934/mbe.2023854</citation>
        <expand macro="viennarna_citation"/>
    </expand>
</tool>
