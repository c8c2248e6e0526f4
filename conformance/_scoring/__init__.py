"""What `mpii score` and `mpii submit` do with the files that `mpii_ref` reads."""
