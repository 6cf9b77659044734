"""What the rules need to plan jobs: blocks of k, fingerprints, resources and failures."""
