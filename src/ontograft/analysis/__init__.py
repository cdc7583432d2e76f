"""What a curator is shown of a project: evidence, trends, the queue, the audit and the map."""
