"""The config: checked against its schema, then resolved into settings for each stage."""
