from tests.llm.scripted import server  # noqa: F401
