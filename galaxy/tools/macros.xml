<macros>
    <token name="@TOOL_VERSION@">0.1.0</token>
    <token name="@VERSION_SUFFIX@">1</token>
    <token name="@PROFILE@">26.0</token>
    <token name="@ON@">${tool.name} on ${on_string or 'pasted text'}</token>
    <token name="@SEQUENCE_TYPES@">fasta,fasta.gz,fasta.bz2,fastqsanger,fastqsanger.gz,fastqsanger.bz2,genbank,embl,dbn,ct,stockholm,clustal</token>
    <!-- A file that starts with a >name line is sniffed as fasta. -->
    <token name="@REACTIVITY_TYPES@">tabular,txt,fasta,xml,wig,bedgraph</token>
    <token name="@REACTIVITY_HELP@">ShapeMapper (profile.txt, .map, .shape), RNA Framework XML, RDAT, wiggle, bedGraph, or a table of position and reactivity. For several sequences in a plain table, put a &gt;name line above each.</token>

    <xml name="edam" tokens="operation">
        <edam_topics>
            <edam_topic>topic_0097</edam_topic>
            <edam_topic>topic_0099</edam_topic>
        </edam_topics>
        <edam_operations>
            <edam_operation>@OPERATION@</edam_operation>
        </edam_operations>
    </xml>
    <xml name="requirements">
        <requirements>
            <requirement type="package" version="@TOOL_VERSION@">knotfold-tool</requirement>
            <requirement type="package" version="2.7.2">viennarna</requirement>
        </requirements>
        <stdio>
            <regex match="^knotfold-tool: error: out of memory" source="stderr" level="fatal_oom" description="Out of memory"/>
        </stdio>
        <version_command>knotfold-tool --version</version_command>
    </xml>
    <xml name="citations">
        <citations>
            <citation type="doi">10.1038/s42003-024-05952-w</citation>
            <yield/>
        </citations>
    </xml>
    <xml name="viennarna_citation">
        <citation type="doi">10.1186/1748-7188-6-26</citation>
    </xml>

    <!-- Command building -->

    <!-- link_datasets(directory, datasets) creates a symbolic link to each dataset in the directory, and stores
         the quoted paths in $linked[directory]. Messages and unnamed records use the names of these links.
         quote_option(flag, text) gives the option once for each non-blank line of a user's text. -->
    <token name="@FUNCTIONS@"><![CDATA[
#import re
#import shlex
#set global $linked = {}
#def link_datasets($directory, $datasets)
    #if $datasets
        #set $paths = {}
        mkdir '$directory' &&
        #for $dataset in ($datasets if isinstance($datasets, list) else [$datasets])
            #set $stem = re.sub(r'(?i)\.(fa|fasta|fna|fq|fastq|dbn|ct|bpseq|sto|stk|aln|shape|map|rdat|xml|json|tsv|txt|npy)(\.gz|\.bz2)?\Z', '', str($dataset.element_identifier))
            #set $stem = re.sub(r'[^A-Za-z0-9._-]+', '_', $stem).lstrip('._-')[:100] or 'dataset'
            #while $stem.lower() in $paths
                #set $stem += '_' + str(len($paths) + 1)
            #end while
            #silent $paths.update({$stem.lower(): "'%s/%s.%s'" % ($directory, $stem, $dataset.ext)})
            ln -s '$dataset' $paths[$stem.lower()] &&
        #end for
        #silent $linked.update({$directory: ' '.join($paths.values())})
    #end if
#end def
#def quote_option($flag, $text)
    #for $line in str($text or '').splitlines()
        #if $line.strip()
            $flag=${shlex.quote($line.strip())}
        #end if
    #end for
#end def
    ]]></token>
    <token name="@THREADS@">--threads "\${GALAXY_SLOTS:-1}"</token>
    <!-- Half of the job's memory, in GiB with three decimals, is for the folds in progress. -->
    <token name="@MEMORY@">\${GALAXY_MEMORY_MB:+--memory \$((GALAXY_MEMORY_MB * 1000 / 2048))e-3}</token>

    <!-- Parameters -->

    <xml name="flag" tokens="argument,label,help">
        <param argument="@ARGUMENT@" type="boolean" truevalue="@ARGUMENT@" falsevalue="" checked="false" label="@LABEL@" help="@HELP@"/>
    </xml>
    <!-- For quote_option only, which shell-quotes the text. -->
    <xml name="unsanitized">
        <sanitizer sanitize="false"/>
        <validator type="regex" message="Control characters are not allowed">^[^\x00-\x08\x0b\x0c\x0e-\x1f]*$</validator>
    </xml>
    <xml name="quoted_text" tokens="argument,label,help" token_area="false">
        <param argument="@ARGUMENT@" type="text" area="@AREA@" optional="true" label="@LABEL@" help="@HELP@">
            <expand macro="unsanitized"/>
        </param>
    </xml>
    <!-- Never part of a command: the text reaches the job as a config file. -->
    <xml name="pasted_text" tokens="name,label,help">
        <param name="@NAME@" type="text" area="true" optional="false" label="@LABEL@" help="@HELP@">
            <sanitizer sanitize="false"/>
            <validator type="empty_field"/>
        </param>
    </xml>
    <xml name="input_format" token_argument="--input-format" token_label="Input format">
        <param argument="@ARGUMENT@" type="select" optional="true" label="@LABEL@" help="With none selected, it is detected from the content.">
            <option value="fasta">FASTA</option>
            <option value="dbn">Dot-bracket</option>
            <option value="ct">Connectivity table (CT)</option>
            <option value="bpseq">bpseq</option>
            <option value="stockholm">Stockholm</option>
            <option value="clustal">Clustal</option>
            <option value="json">JSON</option>
            <option value="pairs">Table with one row per pair</option>
            <option value="table">Table with one row per record</option>
            <option value="fastq">FASTQ</option>
            <option value="genbank">GenBank</option>
            <option value="embl">EMBL</option>
            <option value="seq">RNAstructure SEQ</option>
            <option value="headerless-table">Table of names and sequences without a header</option>
            <option value="map">ShapeMapper map</option>
            <option value="reactivity-table">Reactivity table, such as ShapeMapper's profile.txt</option>
            <option value="rnaframework">RNA Framework XML</option>
            <option value="rdat">RDAT</option>
        </param>
    </xml>
    <xml name="max_length" token_value="1000000">
        <param argument="--max-length" type="integer" min="1" value="@VALUE@" label="Maximum sequence length" help="A longer record is invalid."/>
    </xml>
    <xml name="validation">
        <section name="invalid" title="Input format and invalid records">
            <expand macro="input_format"/>
            <yield/>
        </section>
    </xml>
    <token name="@INPUT_FORMAT@"><![CDATA[
#if $invalid.input_format
    --input-format '$invalid.input_format'
#end if
    ]]></token>
    <token name="@MAX_LENGTH@">--max-length '$invalid.max_length'</token>
    <xml name="skip_invalid" token_where="a table">
        <expand macro="flag" argument="--skip-invalid" label="Skip invalid records" help="They are listed in @WHERE@, and the other records are processed. Otherwise one invalid record fails the job."/>
    </xml>

    <!-- Structure inputs -->

    <!-- Neither txt nor tabular: Galaxy would then offer, and preselect, every table and FASTA file. -->
    <token name="@STRUCTURE_TYPES@">dbn,ct,stockholm,json</token>
    <token name="@STRUCTURE_HELP@">Dot-bracket, CT, Stockholm or JSON. For bpseq or a table of pairs, run KnotFold convert first.</token>
    <xml name="structures" tokens="help">
        <param name="structures" type="data" format="@STRUCTURE_TYPES@" label="Structures" help="@STRUCTURE_HELP@ @HELP@"/>
    </xml>
    <!-- Galaxy preselects the newest dataset unless a parameter is optional, and in a multiple field the user's
         choice is added to the preselected one. So the field is optional, and min requires a selection. -->
    <xml name="multiple_structures" tokens="name,label,help" token_min="1">
        <param name="@NAME@" type="data" format="@STRUCTURE_TYPES@" multiple="true" optional="true" min="@MIN@" label="@LABEL@" help="@HELP@"/>
    </xml>

    <!-- Sequence inputs -->

    <xml name="sequences" token_other_label="From a table of sequences, or a probing file that includes its sequence">
        <conditional name="input">
            <param name="source" type="select" display="radio" label="RNA sequences">
                <option value="dataset" selected="true">From the history</option>
                <option value="pasted">Paste them</option>
                <option value="other">@OTHER_LABEL@</option>
            </param>
            <when value="dataset">
                <param name="sequences" type="data" format="@SEQUENCE_TYPES@" label="Dataset" help="FASTA, optionally compressed. Of FASTQ, GenBank, EMBL, alignment and structure files, only the sequences are used."/>
            </when>
            <when value="pasted">
                <expand macro="pasted_text" name="text" label="Sequences" help="One bare sequence on one line, or any number in FASTA format. T is read as U."/>
            </when>
            <when value="other">
                <param name="sequences" type="data" format="tabular,txt,xml" label="Dataset" help="A table of names and sequences, or a ShapeMapper, RNA Framework or RDAT file."/>
                <yield/>
            </when>
        </conditional>
    </xml>
    <xml name="pasted_files">
        <configfiles>
            <configfile name="pasted_sequences"><![CDATA[#if $input.source == 'pasted'
${input.text}
#end if]]></configfile>
            <configfile name="pasted_constraints"><![CDATA[#if $evidence.constraints.source == 'pasted'
${evidence.constraints.text}
#end if]]></configfile>
            <yield/>
        </configfiles>
    </xml>
    <token name="@LINK_SEQUENCES@"><![CDATA[
@FUNCTIONS@
#if $input.source == 'pasted'
    ln -s '$pasted_sequences' pasted_sequences &&
#else
    $link_datasets('input', $input.sequences)
#end if
#if $evidence.constraints.source == 'dataset'
    $link_datasets('constraints', $evidence.constraints.dataset)
#elif $evidence.constraints.source == 'pasted'
    ln -s '$pasted_constraints' pasted_constraints &&
#end if
    ]]></token>
    <token name="@SEQUENCE_OPTIONS@"><![CDATA[
${linked.get('input', 'pasted_sequences')}
@INPUT_FORMAT@
#if $evidence.constraints.source != 'none'
    --constraints ${linked.get('constraints', 'pasted_constraints')}
#end if
    ]]></token>

    <!-- Constraints and probing data -->

    <xml name="constraints">
        <conditional name="constraints">
            <param name="source" argument="--constraints" type="select" label="Constraints" help="One symbol per nucleotide, as for RNAfold: () or [] for a pair, x for unpaired, | for paired, &lt; or &gt; for paired downstream or upstream, and a dot for no constraint. For several sequences, put a &gt;name line above each.">
                <option value="none" selected="true">None</option>
                <option value="dataset">From the history</option>
                <option value="pasted">Paste them</option>
            </param>
            <when value="none"/>
            <when value="dataset">
                <param name="dataset" type="data" format="txt,dbn,fasta" label="Constraints"/>
            </when>
            <when value="pasted">
                <expand macro="pasted_text" name="text" label="Constraints" help="For example ((((....[[..))))xx..]]"/>
            </when>
        </conditional>
    </xml>
    <xml name="profile" token_area="true" token_help="Needed if a file has several profiles for one sequence. One name or number per line; the job's error message lists them.">
        <expand macro="quoted_text" argument="--profile" area="@AREA@" label="Profile to use" help="@HELP@"/>
    </xml>
    <xml name="reagent">
        <param argument="--reagent" type="select" optional="true" label="Reagent of the probing file" help="Needed only if the file does not name it.">
            <option value="shape">SHAPE</option>
            <option value="dms">DMS</option>
        </param>
    </xml>
    <xml name="evidence">
        <section name="evidence" title="Probing data and constraints">
            <param argument="--shape" type="data" format="@REACTIVITY_TYPES@" optional="true" label="SHAPE reactivities" help="@REACTIVITY_HELP@ Needs the hybrid model."/>
            <param argument="--dms" type="data" format="@REACTIVITY_TYPES@" optional="true" label="DMS reactivities" help="In the same formats."/>
            <expand macro="profile"/>
            <expand macro="constraints"/>
        </section>
    </xml>
    <token name="@LINK_PROBING_DATA@"><![CDATA[
$link_datasets('shape', $evidence.shape)
$link_datasets('dms', $evidence.dms)
    ]]></token>
    <token name="@PROBING_OPTIONS@"><![CDATA[
#if $evidence.shape
    --shape $linked['shape']
#end if
#if $evidence.dms
    --dms $linked['dms']
#end if
$quote_option('--profile', $evidence.profile)
#if $getVar('input.reagent', None)
    --reagent '$input.reagent'
#end if
    ]]></token>

    <!-- Models -->

    <xml name="bundled_models" tokens="optional,label,help">
        <param name="bundled" type="select" multiple="true" optional="@OPTIONAL@" label="@LABEL@" help="@HELP@">
            <yield/>
            <option value="knotfold">knotfold: the attention network of the KnotFold paper</option>
            <option value="transufold">transufold: the network of the TransUFold paper</option>
        </param>
    </xml>
    <token name="@HYBRID@">hybrid: an energy model combined with neural networks</token>
    <xml name="models">
        <section name="models" title="Model">
            <conditional name="choice">
                <param name="source" argument="--model" type="select" label="Models">
                    <option value="bundled" selected="true">Built in</option>
                    <option value="history">My own, from the history</option>
                </param>
                <when value="bundled">
                    <expand macro="bundled_models" optional="false" label="Built-in models" help="Select several to average their pair probabilities.">
                        <option value="hybrid" selected="true">@HYBRID@</option>
                    </expand>
                </when>
                <when value="history">
                    <param name="own" type="data" format="onnx" multiple="true" label="ONNX files" help="Written by 'knotfold-tool export'. Several are averaged."/>
                    <expand macro="bundled_models" optional="true" label="Average them with these built-in models" help="">
                        <option value="hybrid">@HYBRID@</option>
                    </expand>
                </when>
            </conditional>
        </section>
    </xml>
    <token name="@COPY_MODELS@"><![CDATA[
#set $model_names = str($models.choice.bundled).split(',') if $models.choice.bundled else []
#if $models.choice.source == 'history'
    ## An ONNX file can refer to other files in its directory, so it is copied out of Galaxy's dataset directory.
    mkdir models &&
    #for $number, $dataset in enumerate($models.choice.own, 1)
        #silent $model_names.append('models/model_%d.onnx' % $number)
        cp '$dataset' '$model_names[-1]' &&
    #end for
#end if
    ]]></token>
    <token name="@MODEL_OPTIONS@"><![CDATA[
#for $name in $model_names
    --model '$name'
#end for
    ]]></token>

    <!-- Pair selection -->

    <xml name="pairs" tokens="default">
        <param argument="--pairs" type="select" optional="true" label="Allowed pairs" help="With none selected: @DEFAULT@.">
            <option value="canonical">A-U, G-C and G-U only</option>
            <option value="any">Any two nucleotides</option>
        </param>
    </xml>
    <xml name="max_span" tokens="help">
        <param argument="--max-span" type="integer" min="3" optional="true" label="Maximum distance between paired nucleotides" help="@HELP@"/>
    </xml>
    <xml name="decoding" token_default="the model's setting" token_default_pairs="A-U, G-C and G-U" token_default_lone_pairs="not allowed">
        <section name="decoding" title="Pair selection">
            <param argument="--decoder" type="select" optional="true" label="Decoder" help="With none selected: @DEFAULT@.">
                <option value="flow">Minimum-cost flow: the best structure, pseudoknots allowed</option>
                <option value="nested">Nested: the best structure without pseudoknots</option>
                <option value="lagrangian">Lagrangian: TransUFold's post-processing</option>
            </param>
            <param name="penalty" argument="--lambda" type="float" min="-100" max="100" optional="true" label="Cost of forming a pair (λ)" help="Around 4 is usual. A higher value gives fewer and more probable pairs. If empty: @DEFAULT@."/>
            <expand macro="pairs" default="@DEFAULT_PAIRS@"/>
            <param argument="--min-hairpin" type="integer" min="0" optional="true" label="Minimum hairpin loop length" help="If empty: 3 nt, which ViennaRNA's tools require."/>
            <param argument="--lone-pairs" type="select" optional="true" label="Lone pairs" help="A lone pair is stacked on no other pair. With none selected: @DEFAULT_LONE_PAIRS@.">
                <option value="allow">Allow</option>
                <option value="forbid">Do not allow</option>
            </param>
            <yield/>
        </section>
    </xml>
    <token name="@DECODING_OPTIONS@"><![CDATA[
#if $decoding.decoder
    --decoder '$decoding.decoder'
#end if
#if str($decoding.penalty)
    --lambda '$decoding.penalty'
#end if
#if $decoding.pairs
    --pairs '$decoding.pairs'
#end if
#if str($decoding.min_hairpin)
    --min-hairpin '$decoding.min_hairpin'
#end if
#if $decoding.lone_pairs == 'allow'
    --lone-pairs
#elif $decoding.lone_pairs == 'forbid'
    --no-lone-pairs
#end if
    ]]></token>

    <!-- Structure outputs -->

    <xml name="format_options">
        <option value="ct">Connectivity table (ct)</option>
        <option value="bpseq">bpseq</option>
        <option value="stockholm">Stockholm, for Infernal</option>
        <option value="nested-dbn">Dot-bracket without pseudoknots, for ViennaRNA's tools</option>
        <option value="pairs">Table with one row per pair</option>
        <option value="table">Table with one row per record</option>
        <option value="json">JSON</option>
        <option value="fasta">FASTA, sequences only</option>
    </xml>
    <xml name="formats">
        <param name="formats" argument="--output-as" type="select" multiple="true" optional="false" label="Structure formats" help="Each is one dataset with all the records. VARNA and RNAstructure misread a CT or bpseq file of several different sequences: for them, use 'One dataset per record' below.">
            <option value="dbn" selected="true">Dot-bracket (dbn)</option>
            <expand macro="format_options"/>
        </param>
    </xml>
    <xml name="collections">
        <section name="split" title="One dataset per record">
            <param name="formats" argument="--output-dir-as" type="select" multiple="true" optional="true" display="checkboxes" label="Also create collections in these formats" help="For tools that take one structure at a time, such as VARNA and RNAstructure. Each record becomes a dataset, so avoid this for many thousands.">
                <option value="dbn">Dot-bracket (dbn)</option>
                <expand macro="format_options"/>
            </param>
        </section>
    </xml>
    <xml name="structure_output" tokens="name,format,type,suffix,label" token_also="False">
        <data name="@NAME@" format="@TYPE@" label="@ON@: @LABEL@">
            <filter>'@FORMAT@' in formats or @ALSO@</filter>
        </data>
        <collection name="@NAME@_records" type="list" format="@TYPE@" label="@ON@: @LABEL@ by record">
            <discover_datasets pattern="(?P&lt;designation&gt;.+)\.@SUFFIX@$" directory="records/@FORMAT@" format="@TYPE@"/>
            <filter>'@FORMAT@' in (split['formats'] or [])</filter>
        </collection>
    </xml>
    <xml name="structure_outputs" token_needs_pairs="False">
        <expand macro="structure_output" name="out_ct" format="ct" type="ct" suffix="ct" label="CT (the preview is blank)"/>
        <expand macro="structure_output" name="out_bpseq" format="bpseq" type="txt" suffix="bpseq" label="bpseq"/>
        <expand macro="structure_output" name="out_stockholm" format="stockholm" type="stockholm" suffix="sto" label="Stockholm"/>
        <expand macro="structure_output" name="out_nested_dbn" format="nested-dbn" type="dbn" suffix="nested\.dbn" label="nested dot-bracket"/>
        <expand macro="structure_output" name="out_pairs" format="pairs" type="tabular" suffix="tsv" label="pairs" also="@NEEDS_PAIRS@"/>
        <expand macro="structure_output" name="out_table" format="table" type="tabular" suffix="table\.tsv" label="records"/>
        <expand macro="structure_output" name="out_json" format="json" type="json" suffix="json" label="JSON"/>
        <expand macro="structure_output" name="out_fasta" format="fasta" type="fasta" suffix="fasta" label="sequences"/>
        <!-- Last, so that it is the newest dataset in the history, which the next tool preselects. -->
        <expand macro="structure_output" name="out_dbn" format="dbn" type="dbn" suffix="dbn" label="dot-bracket"/>
    </xml>
    <token name="@STRUCTURE_OUTPUTS@"><![CDATA[
#for $name in ('dbn', 'ct', 'bpseq', 'stockholm', 'nested-dbn', 'pairs', 'table', 'json', 'fasta')
    #set $path = $getVar('out_' + $name.replace('-', '_'))
    #if $path
        --output-as $name '$path'
    #end if
    #if $name in str($split.formats).split(',')
        --output-dir-as $name 'records/$name'
    #end if
#end for
    ]]></token>

    <xml name="table_output" tokens="name,label,filter">
        <data name="@NAME@" format="tabular" label="@ON@: @LABEL@">
            <filter>@FILTER@</filter>
        </data>
    </xml>
    <xml name="picture_collection" tokens="type,filter" token_label="drawings">
        <collection name="@TYPE@_drawings" type="list" format="@TYPE@" label="@ON@: @LABEL@ (@TYPE@)">
            <discover_datasets pattern="(?P&lt;designation&gt;.+)\.@TYPE@$" directory="drawings" format="@TYPE@"/>
            <filter>@FILTER@</filter>
        </collection>
    </xml>
    <!-- Follows a draw command in parentheses. A failed drawing must not discard the job's other results. -->
    <token name="@OR_WARN@">|| echo 'knotfold-tool: warning: no drawings were created; the other outputs are complete' &gt;&amp;2</token>

    <!-- Shared by predict, decode and consensus -->

    <xml name="tables">
        <param name="tables" type="select" multiple="true" optional="true" display="checkboxes" label="Tables">
            <option value="summary" selected="true">Summary: pairs, pseudoknots and expected F1 of each structure</option>
            <option value="probabilities">Pair probabilities, for KnotFold draw and KnotFold decode</option>
            <option value="paired">Probability of being paired, and entropy, of each nucleotide</option>
            <option value="accessibility">Accessibility: the probability that a whole segment is unpaired</option>
            <option value="pseudoknots">Pseudoknots, with their probabilities and stem lengths</option>
            <option value="regions">Well-determined regions of a long RNA</option>
            <yield/>
        </param>
        <param argument="--segment-length" type="integer" min="1" max="1000" optional="true" label="Segment length for accessibility" help="The length of the site, such as a seed match or an antisense oligonucleotide. If empty: 8 nt."/>
    </xml>
    <xml name="circular">
        <expand macro="flag" argument="--circular" label="The RNAs are circular" help="The last nucleotide is joined to the first."/>
    </xml>
    <xml name="energy">
        <expand macro="flag" argument="--energy" label="Compute free energies" help="ViennaRNA's free energy of the nested part of each structure, in kcal/mol. It is added to the summary, the CT header and JSON."/>
    </xml>
    <xml name="triples_and_suboptimal">
        <expand macro="flag" argument="--triples" label="Allow base triples" help="A nucleotide may have two partners. This adds the table of pairs to the outputs, since dot-bracket, CT, bpseq and Stockholm store one partner per nucleotide."/>
        <param argument="--suboptimal" type="integer" min="0" value="0" label="Suboptimal structures" help="Up to this many are added after each best structure. Each differs from it by a stem."/>
    </xml>
    <xml name="genome">
        <section name="genome" title="Genome browser tracks">
            <param name="tracks" argument="--save-tracks" type="boolean" checked="false" label="Create tracks" help="Helices (BED12), arcs for IGV, paired probability and entropy (bedGraph), and well-determined regions (BED)."/>
            <expand macro="quoted_text" argument="--locus" label="Genomic location of the sequence" help="Such as chr1:100-900(-), for a single record. If empty, a header of that form is used, or else the record's name is the chromosome."/>
        </section>
    </xml>
    <xml name="track_output" tokens="name,type,file,label">
        <data name="@NAME@" format="@TYPE@" from_work_dir="tracks.@FILE@" label="@ON@: @LABEL@">
            <filter>genome['tracks']</filter>
        </data>
    </xml>
    <token name="@FOLDING_OPTIONS@"><![CDATA[
@SEQUENCE_OPTIONS@
@DECODING_OPTIONS@
$decoding.triples
--suboptimal '$decoding.suboptimal'
$energy
@STRUCTURE_OUTPUTS@
#if $summary
    --summary '$summary'
#end if
#if $pair_probabilities
    --save-probabilities '$pair_probabilities'
#end if
#if $paired
    --save-paired '$paired'
#end if
#if $accessibility
    --save-accessibility '$accessibility'
    #if str($segment_length)
        --segment-length '$segment_length'
    #end if
#end if
#if $pseudoknots
    --save-pseudoknots '$pseudoknots'
#end if
#if $regions
    --save-regions '$regions'
#end if
#if $genome.tracks
    --save-tracks tracks
#end if
#if $genome.tracks or $regions
    $quote_option('--locus', $genome.locus)
#end if
#if $skipped
    $invalid.skip_invalid --skipped '$skipped'
#end if
    ]]></token>
    <xml name="folding_outputs">
        <expand macro="track_output" name="helix_track" type="bed12" file="helices.bed" label="helix track"/>
        <expand macro="track_output" name="arc_track" type="tabular" file="arcs.bp" label="arc track (save as .bp for IGV)"/>
        <expand macro="track_output" name="paired_track" type="bedgraph" file="paired.bedgraph" label="paired probability track"/>
        <expand macro="track_output" name="entropy_track" type="bedgraph" file="entropy.bedgraph" label="entropy track"/>
        <expand macro="track_output" name="region_track" type="bed" file="regions.bed" label="well-determined region track"/>
        <expand macro="table_output" name="skipped" label="skipped records" filter="invalid['skip_invalid']"/>
        <expand macro="table_output" name="summary" label="summary" filter="'summary' in (tables or [])"/>
        <expand macro="table_output" name="paired" label="paired probability by nucleotide" filter="'paired' in (tables or [])"/>
        <expand macro="table_output" name="accessibility" label="accessibility" filter="'accessibility' in (tables or [])"/>
        <expand macro="table_output" name="pseudoknots" label="pseudoknots" filter="'pseudoknots' in (tables or [])"/>
        <expand macro="table_output" name="regions" label="well-determined regions" filter="'regions' in (tables or [])"/>
        <yield/>
        <expand macro="table_output" name="pair_probabilities" label="pair probabilities" filter="'probabilities' in (tables or [])"/>
        <expand macro="structure_outputs" needs_pairs="decoding['triples']"/>
    </xml>

    <!-- Shared by sample and variants -->

    <xml name="ensemble_inputs">
        <expand macro="evidence"/>
        <expand macro="models"/>
        <section name="molecule" title="Circular RNAs and maximum span">
            <expand macro="circular"/>
            <expand macro="max_span" help="If empty there is no limit."/>
        </section>
    </xml>
    <token name="@ENSEMBLE_OPTIONS@"><![CDATA[
@SEQUENCE_OPTIONS@
@MAX_LENGTH@
@MODEL_OPTIONS@
@PROBING_OPTIONS@
$molecule.circular
#if str($molecule.max_span)
    --max-span '$molecule.max_span'
#end if
@THREADS@
@MEMORY@
    ]]></token>

    <!-- Tests -->

    <xml name="is_png">
        <assert_contents>
            <has_image_width min="300"/>
            <has_image_height min="300"/>
        </assert_contents>
    </xml>
    <xml name="fails_with" tokens="message">
        <assert_stderr>
            <has_line_matching expression="knotfold-tool: error: .*@MESSAGE@.*"/>
            <not_has_text text="Traceback"/>
        </assert_stderr>
    </xml>

    <!-- Help -->

    <token name="@HELP_DOT_BRACKET@"><![CDATA[
In dot-bracket notation, a dot is an unpaired nucleotide and two matching brackets are a base pair. Pairs that
cross the round brackets form a **pseudoknot**, and get square or curly brackets::

    >MMTV_pseudoknot
    GGCGCAGUGGGCUAGCGCCACUCAAAAGGCCCAU
    [[[[[..((((((.]]]]]........)))))).
    ]]></token>
    <token name="@HELP_PICTURE@"><![CDATA[
.. image:: ${static_path}/images/knotfold_pseudoknot.png
   :width: 560
   :alt: An RNA drawn as an arc diagram, with one stem of its pseudoknot above the sequence and the other below
    ]]></token>
    <token name="@HELP_FORMATS@"><![CDATA[
=============================== ===========================================================================
Format                          Select it for
=============================== ===========================================================================
Dot-bracket                     Reading, and the other KnotFold tools
CT, bpseq                       RNAstructure, VARNA and other programs that take one row per nucleotide
Stockholm                       Infernal's cmbuild
Dot-bracket without pseudoknots RNAeval, RNAplot, RNAdistance and other tools that need nested pairs
JSON                            Base triples, and drawings coloured by pair probability
Table of pairs or of records    Filtering, sorting and joining with Galaxy's table tools
=============================== ===========================================================================

Galaxy previews a CT dataset as blank; download it to see its content. VARNA and RNAstructure misread a CT or
bpseq file of several different sequences, so give them the collections of *One dataset per record*.
    ]]></token>
    <token name="@HELP_SUMMARY@"><![CDATA[
==================== ======================================================================================
Column               Meaning
==================== ======================================================================================
pairs                The number of base pairs
knotted_pairs        The fewest pairs whose removal leaves no pseudoknot
knot_type            The most complex pseudoknot: none, H (hairpin type), K (kissing hairpins), L, M or
                     complex
potential            The score that was minimised. It is **not** a free energy and has no unit
confidence           KnotFold's index: the logarithm of the mean gain of a pair. It is **not** a
                     probability
expected_f1          An estimate, from 0 to 1, of how well the structure agrees with the true one
max_span             The limit on the distance between paired nucleotides, if there was one
lambda               The cost of forming a pair
evidence             The probing data and constraints that were used
rank                 1 for the best structure, 2 and up for suboptimal ones
intermolecular_pairs The number of pairs between different strands
free_energy          If requested, the free energy of the nested part, in kcal/mol
==================== ======================================================================================
    ]]></token>
</macros>
