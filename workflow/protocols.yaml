# The built-in protocols. A key that is left out takes its default from the schema.

discover:
  algorithms: [spectral, kmeans, hierarchical-ward]
  pairwise_samples: 2000
  kmeans_starts: 20
  kmeans_components: 50
  indices: [eigengap, eigengap_quarter, eigengap_sixteenth, silhouette]
  vote: soft
  samples_per_cluster: 2
  final_partition: first
  resamples: 50
  null_replicates: 99
  programs: 12
  save_model: true

# The papers' protocols give every preparation key, so that no change of default can move them.
bolshakova2006:
  <<: &as_published
    transform: none
    repeated_genes: keep
    missing_codes: []
    missing: mean
    max_missing: 0.3
    exclude: []
    sex_genes: keep
    constant_genes: keep
    sample_scaling: none
    remove_batch: false
    outliers: false
    metric: euclidean
    pairwise_samples: all
    kmeans_seeding: random
    vote: rank
    indices: [c_index, goodman_kruskal]
  cite: Bolshakova and Azuaje 2006
  genes: {signal_to_noise: 10}
  normalise: none
  unit_range: false
  algorithms: [kmeans, hierarchical-complete, som]
  k: {min: 2, max: 10}
  kmeans_starts: 1 # the paper speaks of the dependence on the start
  extra_indices: [silhouette, dunn, davies_bouldin, calinski_harabasz]

raza2014:
  <<: *as_published
  cite: Raza 2014
  genes: all
  normalise: median_iqr
  unit_range: true
  algorithms: [kmeans, hierarchical-single, density, em, dbscan]
  k: 2
  kmeans_starts: 10 # Weka's own single start cannot be repeated
  dbscan_min_samples: 3

raza2014_ttest:
  extends: raza2014
  genes: {t_test: 0.05}
