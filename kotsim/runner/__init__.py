"""From a study to shards, and from shards to stored parts, on local processes or a cluster."""
