"""The compiled decision makers. Each decision takes the public `Table`, the deciding `Monster` and a `Mind`."""
