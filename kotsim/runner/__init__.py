"""From a study to tasks, and from tasks to stored parts, on local processes or a cluster."""
