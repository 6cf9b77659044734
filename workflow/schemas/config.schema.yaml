# Written by `make docs` from kvote.settings, which does the checking.
$defs:
  Cohort:
    additionalProperties: false
    description: One entry under `validate`.
    properties:
      annotation:
        anyOf:
        - minLength: 1
          type: string
        - type: 'null'
        default: null
        description: A table of gene ids with symbols and descriptions.
        title: Annotation
      checksum:
        anyOf:
        - minLength: 1
          type: string
        - type: 'null'
        default: null
        description: The SHA-256 that the matrix file must have.
        title: Checksum
      format:
        anyOf:
        - enum:
          - delimited
          - xlsx
          - geo
          - gct
          - res
          - arff
          - h5ad
          - maf
          - cls
          type: string
        - type: 'null'
        default: null
        description: The matrix's format, if it is not recognised.
        title: Format
      orientation:
        anyOf:
        - enum:
          - genes_in_rows
          - samples_in_rows
          type: string
        - type: 'null'
        default: null
        description: Which way the matrix lies.
        title: Orientation
      separator:
        anyOf:
        - minLength: 1
          type: string
        - type: 'null'
        default: null
        description: The character between the matrix's columns.
        title: Separator
      decimal:
        anyOf:
        - enum:
          - .
          - ','
          type: string
        - type: 'null'
        default: null
        description: The matrix's decimal mark.
        title: Decimal
      encoding:
        anyOf:
        - minLength: 1
          type: string
        - type: 'null'
        default: null
        description: The matrix's text encoding.
        title: Encoding
      worksheet:
        anyOf:
        - minLength: 1
          type: string
        - type: 'null'
        default: null
        description: The matrix's worksheet in a workbook.
        title: Worksheet
      layer:
        anyOf:
        - minLength: 1
          type: string
        - type: 'null'
        default: null
        description: The AnnData's layer to read, instead of `X`.
        title: Layer
      sample_worksheet:
        anyOf:
        - minLength: 1
          type: string
        - type: 'null'
        default: null
        description: The sample sheet's worksheet in a workbook.
        title: Sample Worksheet
      annotation_columns:
        default: []
        description: Further columns of the matrix that are not samples.
        items:
          minLength: 1
          type: string
        title: Annotation Columns
        type: array
      sample_column:
        anyOf:
        - minLength: 1
          type: string
        - type: 'null'
        default: null
        description: The sheet's column of sample ids.
        title: Sample Column
      expression:
        description: The matrix, as a path or an address. Relative paths start at the working directory.
        minLength: 1
        title: Expression
        type: string
      samples:
        default: []
        description: The sample sheet, or a list of several.
        items:
          minLength: 1
          type: string
        title: Samples
        type: array
      class:
        anyOf:
        - minLength: 1
          type: string
        - type: 'null'
        default: null
        description: The sheet's column of known classes.
        title: Class
      batch:
        anyOf:
        - minLength: 1
          type: string
        - type: 'null'
        default: null
        description: The sheet's column of batches to remove.
        title: Batch
      subject:
        anyOf:
        - minLength: 1
          type: string
        - type: 'null'
        default: null
        description: The sheet's column of patients.
        title: Subject
      survival:
        anyOf:
        - oneOf:
          - $ref: '#/$defs/FollowUp'
          - additionalProperties:
              $ref: '#/$defs/FollowUp'
            propertyNames:
              minLength: 1
            type: object
        - type: 'null'
        default: null
        title: Survival
    required:
    - expression
    title: Cohort
    type: object
  Entry:
    additionalProperties: false
    description: One entry under `datasets`.
    properties:
      annotation:
        anyOf:
        - minLength: 1
          type: string
        - type: 'null'
        default: null
        description: A table of gene ids with symbols and descriptions.
        title: Annotation
      checksum:
        anyOf:
        - minLength: 1
          type: string
        - type: 'null'
        default: null
        description: The SHA-256 that the matrix file must have.
        title: Checksum
      format:
        anyOf:
        - enum:
          - delimited
          - xlsx
          - geo
          - gct
          - res
          - arff
          - h5ad
          - maf
          - cls
          type: string
        - type: 'null'
        default: null
        description: The matrix's format, if it is not recognised.
        title: Format
      orientation:
        anyOf:
        - enum:
          - genes_in_rows
          - samples_in_rows
          type: string
        - type: 'null'
        default: null
        description: Which way the matrix lies.
        title: Orientation
      separator:
        anyOf:
        - minLength: 1
          type: string
        - type: 'null'
        default: null
        description: The character between the matrix's columns.
        title: Separator
      decimal:
        anyOf:
        - enum:
          - .
          - ','
          type: string
        - type: 'null'
        default: null
        description: The matrix's decimal mark.
        title: Decimal
      encoding:
        anyOf:
        - minLength: 1
          type: string
        - type: 'null'
        default: null
        description: The matrix's text encoding.
        title: Encoding
      worksheet:
        anyOf:
        - minLength: 1
          type: string
        - type: 'null'
        default: null
        description: The matrix's worksheet in a workbook.
        title: Worksheet
      layer:
        anyOf:
        - minLength: 1
          type: string
        - type: 'null'
        default: null
        description: The AnnData's layer to read, instead of `X`.
        title: Layer
      sample_worksheet:
        anyOf:
        - minLength: 1
          type: string
        - type: 'null'
        default: null
        description: The sample sheet's worksheet in a workbook.
        title: Sample Worksheet
      annotation_columns:
        default: []
        description: Further columns of the matrix that are not samples.
        items:
          minLength: 1
          type: string
        title: Annotation Columns
        type: array
      sample_column:
        anyOf:
        - minLength: 1
          type: string
        - type: 'null'
        default: null
        description: The sheet's column of sample ids.
        title: Sample Column
      expression:
        description: The matrix, as a path or an address; or a list of cohorts to merge. Relative paths
          start at the working directory.
        oneOf:
        - minLength: 1
          type: string
        - items:
            minLength: 1
            type: string
          minItems: 1
          type: array
        title: Expression
      samples:
        default: []
        description: The sample sheet, or a list of several.
        items:
          minLength: 1
          type: string
        title: Samples
        type: array
      scale:
        default: auto
        description: What the values are. `intensity` includes TPM and FPKM; `log` is never logged again;
          `beta` is methylation; `ct` and `delta_ct` are qPCR; `calls` are mutations or copy numbers.
        enum:
        - auto
        - counts
        - intensity
        - ratio
        - fraction
        - log
        - beta
        - ct
        - delta_ct
        - zscore
        - calls
        title: Scale
        type: string
      batch:
        anyOf:
        - minLength: 1
          type: string
        - type: 'null'
        default: null
        description: The sheet's column of batches to remove.
        title: Batch
      adjust:
        default: []
        description: 'More columns of the sheet to remove from the values: numbers or categories.'
        items:
          minLength: 1
          type: string
        title: Adjust
        type: array
      subject:
        anyOf:
        - minLength: 1
          type: string
        - type: 'null'
        default: null
        description: The sheet's column of patients. Samples of one count once as evidence.
        title: Subject
      class:
        anyOf:
        - oneOf:
          - minLength: 1
            type: string
          - items:
              minLength: 1
              type: string
            minItems: 1
            type: array
        - type: 'null'
        default: null
        description: The sheet's column of known classes, or a list of several. Clusters are compared
          with each.
        title: Class
      survival:
        anyOf:
        - oneOf:
          - $ref: '#/$defs/FollowUp'
          - additionalProperties:
              $ref: '#/$defs/FollowUp'
            propertyNames:
              minLength: 1
            type: object
        - type: 'null'
        default: null
        description: The sheet's columns of follow-up, as `{time, event}`; or several such, by name. Each
          may have covariates under `adjust`, a `reference` group, a time at which to `censor`, and a
          `unit`.
        title: Survival
      gene_sets:
        default: []
        description: 'Gene sets to test in each cluster: files or addresses (GMT, GMX, or a table of terms
          and genes), or a mapping from each set''s name to its genes.'
        oneOf:
        - items:
            minLength: 1
            type: string
          type: array
        - additionalProperties:
            items:
              minLength: 1
              type: string
            type: array
          propertyNames:
            minLength: 1
          type: object
        title: Gene Sets
      names:
        additionalProperties:
          $ref: '#/$defs/Name'
        default: {}
        description: 'Names for clusters, each with a group''s `id` or the `markers` that are highest
          in it, and any `colour`, as in `{Basal: {markers: [KRT5], colour: ''#aa3377''}}`.'
        propertyNames:
          minLength: 1
        title: Names
        type: object
      program_names:
        additionalProperties:
          items:
            minLength: 1
            type: string
          minItems: 1
          type: array
        default: {}
        description: 'Names for gene programs, each with genes of it, as in `{Immune: [CD3E]}`.'
        propertyNames:
          minLength: 1
        title: Program Names
        type: object
      heatmap:
        $ref: '#/$defs/Heatmap'
        description: The heatmap's `genes`, and the sheet's columns to show as its `tracks`.
      validate:
        additionalProperties:
          $ref: '#/$defs/Cohort'
        default: {}
        description: Other cohorts in which to look for the clusters, by name. Each has `expression`,
          and may have `samples`, the reading keys, `batch`, and its own `class`, `subject` and `survival`
          if their columns differ.
        propertyNames:
          minLength: 1
        title: Validate
        type: object
      title:
        anyOf:
        - minLength: 1
          type: string
        - type: 'null'
        default: null
        description: A name for reports.
        title: Title
      stand_in:
        anyOf:
        - type: boolean
        - minLength: 1
          type: string
        default: false
        description: The paper whose data this dataset stands in for, or just `true`. Its results are
          labelled so wherever they appear.
        title: Stand In
      caveat:
        anyOf:
        - minLength: 1
          type: string
        - type: 'null'
        default: null
        description: A sentence to show with the dataset's results.
        title: Caveat
      layers:
        additionalProperties:
          $ref: '#/$defs/LayerSource'
        default: {}
        description: Further measurements of the same samples, by name. Each is a path, or has `expression`,
          and any `scale` and reading keys.
        title: Layers
        type: object
      protocols:
        anyOf:
        - items:
            type: string
          type: array
        - additionalProperties: true
          type: object
        description: A list of protocols, or a mapping from each to the settings that it changes for this
          dataset. By default, `[discover]`.
        title: Protocols
    required:
    - expression
    title: Entry
    type: object
  FollowUp:
    additionalProperties: false
    properties:
      time:
        minLength: 1
        title: Time
        type: string
      event:
        minLength: 1
        title: Event
        type: string
      adjust:
        default: []
        items:
          minLength: 1
          type: string
        title: Adjust
        type: array
      reference:
        anyOf:
        - minLength: 1
          type: string
        - type: 'null'
        default: null
        title: Reference
      censor:
        anyOf:
        - exclusiveMinimum: 0
          type: number
        - type: 'null'
        default: null
        title: Censor
      unit:
        anyOf:
        - minLength: 1
          type: string
        - type: 'null'
        default: null
        title: Unit
    required:
    - time
    - event
    title: FollowUp
    type: object
  GeneFile:
    additionalProperties: false
    properties:
      file:
        minLength: 1
        title: File
        type: string
    required:
    - file
    title: GeneFile
    type: object
  GeneRule:
    additionalProperties: false
    description: One way of choosing genes.
    properties:
      most_variable:
        anyOf:
        - minimum: 1
          type: integer
        - type: 'null'
        default: null
        title: Most Variable
      mad:
        anyOf:
        - minimum: 1
          type: integer
        - type: 'null'
        default: null
        title: Mad
      atc:
        anyOf:
        - minimum: 1
          type: integer
        - type: 'null'
        default: null
        title: Atc
      file:
        anyOf:
        - minLength: 1
          type: string
        - type: 'null'
        default: null
        title: File
      signal_to_noise:
        anyOf:
        - minimum: 1
          type: integer
        - type: 'null'
        default: null
        title: Signal To Noise
      t_test:
        anyOf:
        - exclusiveMinimum: 0
          maximum: 1
          type: number
        - type: 'null'
        default: null
        title: T Test
    title: GeneRule
    type: object
  Heatmap:
    additionalProperties: false
    properties:
      genes:
        default: []
        items:
          minLength: 1
          type: string
        title: Genes
        type: array
      tracks:
        default: []
        items:
          minLength: 1
          type: string
        title: Tracks
        type: array
    title: Heatmap
    type: object
  KRange:
    additionalProperties: false
    properties:
      min:
        default: 2
        maximum: 100
        minimum: 2
        title: Min
        type: integer
      max:
        anyOf:
        - maximum: 100
          minimum: 2
          type: integer
        - type: 'null'
        default: null
        title: Max
    title: KRange
    type: object
  LayerSource:
    additionalProperties: false
    description: One entry under `layers`. A bare path stands for its `expression`.
    properties:
      annotation:
        anyOf:
        - minLength: 1
          type: string
        - type: 'null'
        default: null
        description: A table of gene ids with symbols and descriptions.
        title: Annotation
      checksum:
        anyOf:
        - minLength: 1
          type: string
        - type: 'null'
        default: null
        description: The SHA-256 that the matrix file must have.
        title: Checksum
      format:
        anyOf:
        - enum:
          - delimited
          - xlsx
          - geo
          - gct
          - res
          - arff
          - h5ad
          - maf
          - cls
          type: string
        - type: 'null'
        default: null
        description: The matrix's format, if it is not recognised.
        title: Format
      orientation:
        anyOf:
        - enum:
          - genes_in_rows
          - samples_in_rows
          type: string
        - type: 'null'
        default: null
        description: Which way the matrix lies.
        title: Orientation
      separator:
        anyOf:
        - minLength: 1
          type: string
        - type: 'null'
        default: null
        description: The character between the matrix's columns.
        title: Separator
      decimal:
        anyOf:
        - enum:
          - .
          - ','
          type: string
        - type: 'null'
        default: null
        description: The matrix's decimal mark.
        title: Decimal
      encoding:
        anyOf:
        - minLength: 1
          type: string
        - type: 'null'
        default: null
        description: The matrix's text encoding.
        title: Encoding
      worksheet:
        anyOf:
        - minLength: 1
          type: string
        - type: 'null'
        default: null
        description: The matrix's worksheet in a workbook.
        title: Worksheet
      layer:
        anyOf:
        - minLength: 1
          type: string
        - type: 'null'
        default: null
        description: The AnnData's layer to read, instead of `X`.
        title: Layer
      sample_worksheet:
        anyOf:
        - minLength: 1
          type: string
        - type: 'null'
        default: null
        description: The sample sheet's worksheet in a workbook.
        title: Sample Worksheet
      annotation_columns:
        default: []
        description: Further columns of the matrix that are not samples.
        items:
          minLength: 1
          type: string
        title: Annotation Columns
        type: array
      sample_column:
        anyOf:
        - minLength: 1
          type: string
        - type: 'null'
        default: null
        description: The sheet's column of sample ids.
        title: Sample Column
      expression:
        minLength: 1
        title: Expression
        type: string
      scale:
        default: auto
        enum:
        - auto
        - counts
        - intensity
        - ratio
        - fraction
        - log
        - beta
        - ct
        - delta_ct
        - zscore
        - calls
        title: Scale
        type: string
    required:
    - expression
    title: LayerSource
    type: object
  Name:
    additionalProperties: false
    description: What a name is tied to. It is never a cluster's number, which changes with the data.
    properties:
      id:
        anyOf:
        - minLength: 1
          type: string
        - type: 'null'
        default: null
        title: Id
      markers:
        default: []
        items:
          minLength: 1
          type: string
        title: Markers
        type: array
      colour:
        anyOf:
        - pattern: ^#[0-9a-fA-F]{6}$
          type: string
        - type: 'null'
        default: null
        title: Colour
    title: Name
    type: object
  NewSamples:
    additionalProperties: false
    properties:
      subset:
        additionalProperties:
          items: {}
          minItems: 1
          type: array
        default: {}
        title: Subset
        type: object
      expression:
        anyOf:
        - minLength: 1
          type: string
        - type: 'null'
        default: null
        title: Expression
      samples:
        default: []
        items:
          minLength: 1
          type: string
        title: Samples
        type: array
    title: NewSamples
    type: object
  Papers:
    additionalProperties: false
    properties:
      claims:
        anyOf:
        - minLength: 1
          type: string
        - type: 'null'
        default: null
        description: The table of published numbers and claims; by default, the bundled one.
        title: Claims
      seeds:
        default: 30
        description: Seeds over which a random result is repeated.
        maximum: 1000
        minimum: 1
        title: Seeds
        type: integer
      bolshakova2006:
        anyOf:
        - items:
            minLength: 1
            type: string
          maxItems: 2
          minItems: 2
          type: array
        - type: 'null'
        default: null
        description: The datasets of Tables 1-3 and of Tables 4-7.
        title: Bolshakova2006
      raza2014:
        anyOf:
        - items:
            minLength: 1
            type: string
          minItems: 1
          type: array
        - type: 'null'
        default: null
        description: The datasets of the tables and the figure.
        title: Raza2014
    title: Papers
    type: object
  Protocol:
    additionalProperties: false
    description: Every setting of one analysis, apart from what is known of the dataset.
    properties:
      subset:
        additionalProperties:
          items: {}
          minItems: 1
          type: array
        default: {}
        description: 'Use only the samples with these values in the sheet, as in `{split: train}` or `{grade:
          [2, 3]}`.'
        title: Subset
        type: object
      labels:
        anyOf:
        - minLength: 1
          type: string
        - type: 'null'
        default: null
        description: Describe the groups in this column of the sheet, instead of clustering. Samples without
          one are left out.
        title: Labels
      transform:
        default: auto
        description: '`auto` logs the values as their `scale` needs; `none` leaves them.'
        enum:
        - auto
        - none
        title: Transform
        type: string
      normalise_depth:
        default: true
        description: Scale counts to a common sequencing depth, and intensities to a common brightness.
        title: Normalise Depth
        type: boolean
      floor:
        default: 0
        description: Raise smaller values to this before the log.
        maximum: 1.0e+100
        minimum: 0
        title: Floor
        type: number
      offset:
        default: auto
        description: Add this before the log. `auto` is the median of the values above the lowest; for
          a gene list or a panel, that of its faintest gene.
        oneOf:
        - const: auto
          type: string
        - maximum: 1.0e+100
          minimum: 0
          type: number
        title: Offset
      repeated_genes:
        default: mean
        description: Average the rows that share a gene id, or keep each.
        enum:
        - mean
        - keep
        title: Repeated Genes
        type: string
      missing_codes:
        default: auto
        description: Numbers that stand for missing. `auto` finds those far outside the data, such as
          -999.
        oneOf:
        - const: auto
          type: string
        - items:
            type: number
          type: array
        title: Missing Codes
      missing:
        default: auto
        description: Fill a gap with its gene's `mean`, or take it as too `low` to measure. `auto` judges
          by the assay and by where the gaps lie.
        enum:
        - auto
        - mean
        - low
        title: Missing
        type: string
      max_missing:
        anyOf:
        - maximum: 1
          minimum: 0
          type: number
        - type: 'null'
        default: null
        description: Drop a gene that is missing in more than this share of samples. Unless set, 0.3;
          but where missing means low, three values are enough.
        title: Max Missing
      constant_genes:
        default: drop
        description: What to do with genes that never vary.
        enum:
        - drop
        - keep
        title: Constant Genes
        type: string
      sample_scaling:
        default: standardise
        description: For the clustering alone, give every sample the same mean (`centre`), and the same
          deviation too (`standardise`). Betas, calls and most panels are left alone.
        enum:
        - standardise
        - centre
        - none
        title: Sample Scaling
        type: string
      remove_batch:
        default: true
        description: Remove the dataset's `batch` and `adjust` columns.
        title: Remove Batch
        type: boolean
      outliers:
        default: true
        description: Flag failed samples and keep them out of the clustering.
        title: Outliers
        type: boolean
      genes:
        default:
          most_variable: 2000
          mad: null
          atc: null
          file: null
          signal_to_noise: null
          t_test: null
        description: '`all`, a list of ids or symbols, or one of `{most_variable: N}`, `{mad: N}`, `{atc:
          N}`, `{file: PATH}`, `{signal_to_noise: N}` (for each class) and `{t_test: ALPHA}`. The last
          two use `class`.'
        oneOf:
        - const: all
          type: string
        - $ref: '#/$defs/GeneRule'
        - items:
            minLength: 1
            type: string
          minItems: 1
          type: array
        title: Genes
      exclude:
        default: []
        description: 'Genes to keep out of the clustering: a list, or `{file: PATH}`.'
        oneOf:
        - $ref: '#/$defs/GeneFile'
        - items:
            minLength: 1
            type: string
          type: array
        title: Exclude
      sex_genes:
        default: exclude
        description: Whether XIST and the Y genes may be clustered on.
        enum:
        - exclude
        - keep
        title: Sex Genes
        type: string
      normalise:
        default: centre
        description: How each chosen gene is centred and scaled.
        enum:
        - none
        - centre
        - standardise
        - median_iqr
        title: Normalise
        type: string
      unit_range:
        default: false
        description: Then scale each gene to the range 0 to 1, as Weka does.
        title: Unit Range
        type: boolean
      metric:
        default: euclidean
        description: The distance between samples.
        enum:
        - euclidean
        - manhattan
        - pearson
        - spearman
        - cosine
        title: Metric
        type: string
      pairwise_samples:
        default: all
        description: A larger cohort is clustered and scored on a subsample of this size that keeps small
          groups, and the other samples then join those clusters.
        oneOf:
        - const: all
          type: string
        - minimum: 200
          type: integer
        title: Pairwise Samples
      kmeans_starts:
        default: 10
        description: Starts of k-means, `skmeans` and `nmf`; the best is kept.
        maximum: 1000
        minimum: 1
        title: Kmeans Starts
        type: integer
      kmeans_seeding:
        default: spread
        description: Start from `random` samples, or from samples `spread` out by k-means++.
        enum:
        - spread
        - random
        title: Kmeans Seeding
        type: string
      kmeans_components:
        default: all
        description: The leading principal components on which k-means runs.
        oneOf:
        - const: all
          type: string
        - minimum: 1
          type: integer
        title: Kmeans Components
      dbscan_min_samples:
        default: 3
        description: Samples within the radius, itself included, that make a core sample.
        maximum: 1000
        minimum: 1
        title: Dbscan Min Samples
        type: integer
      algorithms:
        default:
        - kmeans
        description: The clustering algorithms.
        items:
          enum:
          - kmeans
          - hierarchical-single
          - hierarchical-complete
          - hierarchical-average
          - hierarchical-ward
          - som
          - em
          - density
          - dbscan
          - spectral
          - nmf
          - pam
          - diana
          - skmeans
          type: string
        minItems: 1
        title: Algorithms
        type: array
      k:
        default:
          min: 2
          max: null
        description: '`{min, max}`, or one number, which forces that answer. From 2 to 100. Without `max`,
          the range ends at 10, but the soft vote may find up to 100 groups.'
        oneOf:
        - $ref: '#/$defs/KRange'
        - maximum: 100
          minimum: 2
          type: integer
        title: K
      indices:
        default:
        - silhouette
        description: The criteria that vote.
        items:
          enum:
          - c_index
          - goodman_kruskal
          - g_plus
          - tau
          - silhouette
          - dunn
          - connectivity
          - point_biserial
          - mcclain_rao
          - davies_bouldin
          - calinski_harabasz
          - pbm
          - ray_turi
          - wemmert_gancarski
          - eigengap
          - eigengap_quarter
          - eigengap_sixteenth
          - pac
          - gap
          - cophenetic
          type: string
        minItems: 1
        title: Indices
        type: array
      extra_indices:
        default: []
        description: Criteria that are computed but do not vote.
        items:
          enum:
          - c_index
          - goodman_kruskal
          - g_plus
          - tau
          - silhouette
          - dunn
          - connectivity
          - point_biserial
          - mcclain_rao
          - davies_bouldin
          - calinski_harabasz
          - pbm
          - ray_turi
          - wemmert_gancarski
          - eigengap
          - eigengap_quarter
          - eigengap_sixteenth
          - pac
          - gap
          - cophenetic
          type: string
        title: Extra Indices
        type: array
      vote:
        default: rank
        description: '`soft` weighs every partition by a fitted score, and cuts their consensus. Otherwise
          the `indices` vote on k: by `rank`, as in the 2006 paper, or by `margin`. Setting `indices`
          or `final_partition` turns an inherited `soft` into `margin`.'
        enum:
        - soft
        - rank
        - margin
        title: Vote
        type: string
      samples_per_cluster:
        default: 1
        description: A k gets no votes unless its clusters average at least this many samples.
        minimum: 1
        title: Samples Per Cluster
        type: integer
      final_partition:
        default: central
        description: At each k, keep the `first` algorithm's partition, or the `central` one, most like
          the others.
        enum:
        - central
        - first
        title: Final Partition
        type: string
      null_replicates:
        default: 0
        description: The most replicates of the gap test's null, at least 19; or 0 for no test.
        maximum: 9999
        minimum: 0
        title: Null Replicates
        type: integer
      resamples:
        default: 0
        description: Resamples for consensus, `pac` and `cophenetic`; 0 for none.
        maximum: 10000
        minimum: 0
        title: Resamples
        type: integer
      gap_references:
        default: 20
        description: Reference datasets of the gap statistic.
        maximum: 1000
        minimum: 1
        title: Gap References
        type: integer
      programs:
        default: 0
        description: The most gene programs to look for.
        maximum: 50
        minimum: 0
        title: Programs
        type: integer
      save_model:
        default: false
        description: Write model.json, for classifying new samples.
        title: Save Model
        type: boolean
      classify:
        anyOf:
        - $ref: '#/$defs/NewSamples'
        - type: 'null'
        default: null
        description: 'Assign new samples: `{subset: ...}` of this dataset, or another `{expression: ...,
          samples: ...}`.'
      extends:
        anyOf:
        - type: string
        - type: 'null'
        default: null
        description: The protocol to start from. Each key given here replaces that protocol's key whole.
        title: Extends
      circular:
        default: false
        description: Say that the known classes chose the genes of a `file`, so that a match to them is
          marked as circular.
        title: Circular
        type: boolean
      cite:
        anyOf:
        - minLength: 1
          type: string
        - type: 'null'
        default: null
        description: The paper that the protocol follows, for the report's methods.
        title: Cite
      caveat:
        anyOf:
        - minLength: 1
          type: string
        - type: 'null'
        default: null
        description: A sentence to show with the protocol's results.
        title: Caveat
    title: Protocol
    type: object
additionalProperties: false
description: config/config.yaml.
properties:
  seed:
    default: 0
    description: Seed of every random step.
    exclusiveMaximum: 4294967296
    minimum: 0
    title: Seed
    type: integer
  k_per_job:
    default: 9
    description: Values of k in one clustering job. Lower it to spread big data over a cluster; results
      do not change.
    maximum: 99
    minimum: 1
    title: K Per Job
    type: integer
  datasets:
    additionalProperties:
      $ref: '#/$defs/Entry'
    description: Name to dataset. The name becomes a folder.
    minProperties: 1
    propertyNames:
      minLength: 1
    title: Datasets
    type: object
  protocols:
    additionalProperties:
      $ref: '#/$defs/Protocol'
    default: {}
    description: Name to protocol. A built-in name without `extends` changes that protocol for every dataset.
    title: Protocols
    type: object
  list_earlier:
    default: false
    description: The index page also lists the finished runs of earlier configs.
    title: List Earlier
    type: boolean
  container:
    anyOf:
    - minLength: 1
      type: string
    - type: 'null'
    default: null
    description: The image in which jobs run under `--sdm apptainer`.
    title: Container
  envmodules:
    default: []
    description: The modules that jobs load under `--sdm env-modules`.
    items:
      minLength: 1
      type: string
    title: Envmodules
    type: array
  papers:
    $ref: '#/$defs/Papers'
    description: What the `papers` target rebuilds.
required:
- datasets
title: Config
type: object
