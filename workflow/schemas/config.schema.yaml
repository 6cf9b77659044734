# The config is closed: a key that is not listed here is an error.
#   x-names: the registry that supplies the allowed names
#   x-stage: the stage that receives a protocol's key, and so reruns when it changes
# config/README.md's tables are written from this file by `make docs`.
$schema: https://json-schema.org/draft/2020-12/schema
type: object
additionalProperties: false
required: [datasets]
properties:
  seed:
    description: Seed of every random step.
    $ref: "#/$defs/seed"
    default: 0
  k_per_job:
    description: Values of k in one clustering job. Lower it to spread big data over a cluster; results do not change.
    type: integer
    minimum: 1
    maximum: 99
    default: 9
  datasets:
    description: Name to dataset. The name becomes a folder.
    type: object
    minProperties: 1
    propertyNames: {$ref: "#/$defs/dataset_name"}
    additionalProperties: {$ref: "#/$defs/dataset"}
  protocols:
    description: Name to protocol. A built-in name without `extends` changes that protocol for every dataset.
    type: object
    default: {}
    propertyNames: {$ref: "#/$defs/protocol_name"}
    additionalProperties: {$ref: "#/$defs/protocol"}
  papers:
    description: What the `papers` target rebuilds.
    $ref: "#/$defs/papers"

$defs:
  text: {type: string, minLength: 1}
  column: {type: [string, integer], minLength: 1}
  dataset_name:
    type: string
    pattern: ^\w[\w.-]{0,99}(?![\s\S])
    x-expected: a name of up to 100 letters, digits, `_`, `.` and `-`, starting with a letter or digit
  protocol_name:
    type: string
    pattern: ^\w[\w-]{0,99}(?![\s\S])
    x-expected: a name of up to 100 letters, digits, `_` and `-`, starting with a letter or digit
  seeded:
    properties:
      seed: {$ref: "#/$defs/seed"}
  seed: {type: integer, minimum: 0, maximum: 4294967295}
  k: {type: integer, minimum: 2, maximum: 100}
  subset:
    type: object
    additionalProperties:
      type: [string, number, boolean, array]
      minItems: 1
      items: {type: [string, number, boolean]}
  criteria:
    type: array
    uniqueItems: true
    items: {x-names: criteria}

  dataset:
    type: object
    additionalProperties: false
    required: [expression]
    properties:
      expression:
        description: The matrix, as a path or an http(s) address. Relative paths start at the working directory.
        $ref: "#/$defs/text"
      samples:
        description: The sample sheet.
        $ref: "#/$defs/text"
      class:
        description: The sheet's column of known classes. Clusters are compared with it.
        $ref: "#/$defs/column"
      batch:
        description: The sheet's column of batches to remove.
        $ref: "#/$defs/column"
      survival:
        description: The sheet's columns of follow-up, as `{time, event}`.
        type: object
        additionalProperties: false
        required: [time, event]
        properties:
          time: {$ref: "#/$defs/column"}
          event: {$ref: "#/$defs/column"}
      protocols:
        description: A list of protocols, or a mapping from each to the settings that it changes for this dataset.
        type: [array, object]
        default: [discover]
        minItems: 1
        minProperties: 1
        uniqueItems: true
        items: {$ref: "#/$defs/protocol_name"}
        propertyNames: {$ref: "#/$defs/protocol_name"}
        additionalProperties: {$ref: "#/$defs/protocol"}
      scale:
        description: What the values are. `intensity` includes TPM and FPKM; `log` is never logged again.
        enum: [auto, counts, intensity, ratio, log]
        default: auto
      title:
        description: A name for reports.
        $ref: "#/$defs/text"
      stand_in:
        description: Label the dataset, wherever its results appear, as standing in for a paper's.
        type: boolean
        default: false
      caveat:
        description: A sentence to show with the dataset's results.
        $ref: "#/$defs/text"
      annotation:
        description: A table of gene ids with symbols and descriptions.
        $ref: "#/$defs/text"
        x-stage: read
      checksum:
        description: The SHA-256 that the matrix file must have.
        type: string
        pattern: ^(sha256:)?[0-9a-fA-F]{64}$
        x-expected: a SHA-256 of 64 hexadecimal digits
        x-stage: read
      format:
        description: The matrix's format, if it is not recognised.
        x-names: formats
        x-stage: read
      orientation:
        description: Which way the matrix lies.
        enum: [auto, genes_in_rows, samples_in_rows]
        x-stage: read
      separator:
        description: The character between the matrix's columns.
        $ref: "#/$defs/text"
        x-stage: read
      decimal:
        description: The matrix's decimal mark.
        enum: [".", ","]
        x-stage: read
      encoding:
        description: The matrix's text encoding.
        $ref: "#/$defs/text"
        x-stage: read
      worksheet:
        description: The matrix's worksheet in a workbook.
        $ref: "#/$defs/column"
        x-stage: read
      sample_worksheet:
        description: The sample sheet's worksheet in a workbook.
        $ref: "#/$defs/column"
        x-stage: read
      annotation_columns:
        description: Further columns of the matrix that are not samples.
        type: array
        items: {$ref: "#/$defs/text"}
        x-stage: read
      sample_column:
        description: The sheet's column of sample ids.
        $ref: "#/$defs/text"
        x-stage: read

  protocol:
    type: object
    additionalProperties: false
    properties:
      extends:
        description: The protocol to start from. Each key given here replaces that protocol's key whole.
        $ref: "#/$defs/protocol_name"
      caveat:
        description: A sentence to show with the protocol's results.
        $ref: "#/$defs/text"
      subset:
        description: 'Use only the samples with these values in the sheet, as in `{split: train}` or `{grade: [2, 3]}`.'
        $ref: "#/$defs/subset"
        default: {}
        x-stage: prepare
      transform:
        description: '`auto` logs the values as their `scale` needs; `none` leaves them.'
        enum: [auto, none]
        default: auto
        x-stage: prepare
      normalise_depth:
        description: Scale counts to a common sequencing depth, and intensities to a common brightness.
        type: boolean
        default: true
        x-stage: prepare
      floor:
        description: Raise smaller values to this before the log.
        type: number
        minimum: 0
        maximum: 1.0e+100
        default: 0
        x-stage: prepare
      offset:
        description: Add this before the log. `auto` is the median of the values above the lowest.
        default: auto
        if: {type: string}
        then: {enum: [auto]}
        else: {type: number, minimum: 0, maximum: 1.0e+100}
        x-stage: prepare
      repeated_genes:
        description: Average the rows that share a gene id, or keep each.
        enum: [mean, keep]
        default: mean
        x-stage: prepare
      max_missing:
        description: Drop a gene that is missing in more than this share of samples.
        type: number
        minimum: 0
        maximum: 1
        default: 0.3
        x-stage: prepare
      constant_genes:
        description: What to do with genes that never vary.
        enum: [drop, keep]
        default: drop
        x-stage: prepare
      sample_scaling:
        description: Give every sample the same mean (`centre`), and the same deviation too (`standardise`). Skipped below 20 genes.
        enum: [standardise, centre, none]
        default: standardise
        x-stage: prepare
      remove_batch:
        description: Remove the dataset's `batch`, if it names one.
        type: boolean
        default: true
        x-stage: prepare
      outliers:
        description: Flag failed samples and keep them out of the clustering.
        type: boolean
        default: true
        x-stage: prepare
      genes:
        description: '`all`, or one of `{most_variable: N}`, `{file: PATH}`, `{signal_to_noise: N}` (for each class) and `{t_test: LEVEL}`. The last two use `class`.'
        default: {most_variable: 2000}
        if: {type: string}
        then: {enum: [all]}
        else:
          type: object
          additionalProperties: false
          minProperties: 1
          maxProperties: 1
          properties:
            most_variable: {type: integer, minimum: 1}
            file: {$ref: "#/$defs/text"}
            signal_to_noise: {type: integer, minimum: 1}
            t_test: {type: number, exclusiveMinimum: 0, maximum: 1}
        x-stage: prepare
      normalise:
        description: How each chosen gene is centred and scaled.
        enum: [none, centre, standardise, median_iqr]
        default: centre
        x-stage: prepare
      unit_range:
        description: Then scale each gene to the range 0 to 1, as Weka does.
        type: boolean
        default: false
        x-stage: prepare
      metric:
        description: The distance between samples.
        x-names: metrics
        default: euclidean
      algorithms:
        description: The clustering algorithms.
        type: array
        minItems: 1
        uniqueItems: true
        items: {x-names: algorithms}
        default: [kmeans]
      k:
        description: '`{min, max}`, or one number, which forces that answer. From 2 to 100.'
        default: {min: 2, max: 10}
        if: {type: object}
        then:
          additionalProperties: false
          properties:
            min: {$ref: "#/$defs/k"}
            max: {$ref: "#/$defs/k"}
        else:
          if: {type: number}
          then: {$ref: "#/$defs/k"}
          else: {type: integer, x-expected: "one number, or a range as {min: 2, max: 10}"}
      kmeans_starts:
        description: Starts of k-means; the best is kept.
        type: integer
        minimum: 1
        maximum: 1000
        default: 10
      kmeans_seeding:
        description: Start from `random` samples, or from samples `spread` out by k-means++.
        enum: [spread, random]
        default: spread
      kmeans_components:
        description: The leading principal components on which k-means runs.
        default: all
        if: {type: string}
        then: {enum: [all]}
        else: {type: integer, minimum: 1}
      dbscan_min_samples:
        description: Samples within the radius, itself included, that make a core sample.
        type: integer
        minimum: 1
        maximum: 1000
        default: 3
      indices:
        description: The criteria that vote.
        $ref: "#/$defs/criteria"
        minItems: 1
        default: [silhouette]
      extra_indices:
        description: Criteria that are computed but do not vote.
        $ref: "#/$defs/criteria"
        default: []
      vote:
        description: Votes are each voter's `rank` of k, as in the 2006 paper, or weighted by `margin`, as shares of its best score.
        enum: [rank, margin]
        default: rank
      clean_split:
        description: A k at which the C-index dips under this gains 1 in its mean vote, unless it is below the vote's choice; 0 for never.
        type: number
        minimum: 0
        maximum: 1
        default: 0
      samples_per_cluster:
        description: A k gets no votes unless its clusters average at least this many samples.
        type: integer
        minimum: 1
        default: 1
      final_partition:
        description: At each k, keep the `first` algorithm's partition, or the `central` one, most like the others.
        enum: [central, first]
        default: central
      resamples:
        description: Resamples for consensus and PAC; 0 for none.
        type: integer
        minimum: 0
        maximum: 10000
        default: 0
      gap_references:
        description: Reference datasets of the gap statistic.
        type: integer
        minimum: 1
        maximum: 1000
        default: 20
      null_replicates:
        description: Replicates of the test against one group; 0 for no test, else at least 19.
        type: integer
        maximum: 9999
        if: {const: 0}
        else: {minimum: 19}
        default: 0
      save_model:
        description: Write model.json, for classifying new samples.
        type: boolean
        default: false
      classify:
        description: 'Assign new samples: `{subset: ...}` of this dataset, or another `{expression: ..., samples: ...}`.'
        type: object
        additionalProperties: false
        minProperties: 1
        dependentRequired: {samples: [expression]}
        properties:
          subset: {$ref: "#/$defs/subset"}
          expression: {$ref: "#/$defs/text"}
          samples: {$ref: "#/$defs/text"}

  papers:
    type: object
    additionalProperties: false
    properties:
      claims:
        description: The table of published numbers and claims; by default, the bundled one.
        $ref: "#/$defs/text"
      seeds:
        description: Seeds over which a random result is repeated.
        type: integer
        minimum: 1
        maximum: 1000
        default: 30
      bolshakova2006:
        description: The datasets of Tables 1-3 and of Tables 4-7.
        type: array
        minItems: 2
        maxItems: 2
        uniqueItems: true
        items: {$ref: "#/$defs/dataset_name"}
      raza2014:
        description: The datasets of the tables and the figure.
        type: array
        minItems: 1
        uniqueItems: true
        items: {$ref: "#/$defs/dataset_name"}
