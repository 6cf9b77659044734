# Add your own study under `datasets`. Only `expression` is required:
#
#   my_study:
#     expression: counts.tsv.gz
#     samples: clinical.csv   # optional sample sheet
#     class: subtype          # optional column of known classes
#
# config/README.md lists every setting.

seed: 0

datasets:
  cns:
    title: Central nervous system tumours (Pomeroy et al. 2002)
    expression: data/cns/expression.tsv.gz
    samples: data/cns/samples.tsv
    annotation: data/cns/annotation.tsv.gz
    class: class
    protocols:
      discover: {}
      bolshakova2006:
        caveat: The paper's 50 genes were not published; each class's ten best markers stand in for them.

  leukaemia:
    title: Acute leukaemia (Golub et al. 1999)
    expression: data/leukaemia/expression.tsv.gz
    samples: data/leukaemia/samples.tsv
    annotation: data/leukaemia/annotation.tsv.gz
    class: class
    protocols:
      discover: {}
      bolshakova2006:
        <<: &golub_training
          subset: {split: train}
          genes: {file: data/leukaemia/informative_genes.tsv}
          circular: true
          caveat: The 50 informative genes were chosen with the training samples' labels, so agreement with those labels is circular.
      golub1999:
        <<: *golub_training
        extends: discover
        k: 2
        classify: {subset: {split: test}}

  breast:
    title: Breast cancer (van 't Veer et al. 2002)
    expression: data/breast/expression.tsv.gz
    samples: data/breast/samples.tsv
    annotation: data/breast/annotation.tsv.gz
    class: class
    survival: {time: time_years, event: event}
    stand_in: Raza 2014
    caveat: Patients were selected on outcome, so the survival curves only illustrate the method.
    protocols: [discover, raza2014, raza2014_ttest]

  colon:
    title: Colon cancer (Alon et al. 1999)
    expression: data/colon/expression.tsv.gz
    samples: data/colon/samples.tsv
    class: class
    protocols: [discover, raza2014, raza2014_ttest]

  lung:
    title: Lung cancer (Bhattacharjee et al. 2001)
    expression: data/lung/expression.tsv.gz
    samples: data/lung/samples.tsv
    class: class
    stand_in: Raza 2014
    protocols: [discover, raza2014, raza2014_ttest]

  ovarian:
    title: Ovarian and other carcinomas (Su et al. 2001)
    expression: data/ovarian/expression.tsv.gz
    samples: data/ovarian/samples.tsv
    class: class
    stand_in: Raza 2014
    protocols: [discover, raza2014, raza2014_ttest]

  prostate:
    title: Prostate cancer (Singh et al. 2002)
    expression: data/prostate/expression.tsv.gz
    samples: data/prostate/samples.tsv
    class: class
    stand_in: Raza 2014
    protocols: [discover, raza2014, raza2014_ttest]

# A paper is rebuilt only while all its datasets are listed above with its protocols.
papers:
  claims: data/papers/claims.tsv
  bolshakova2006: [cns, leukaemia]
  raza2014: [breast, colon, lung, ovarian, prostate]
