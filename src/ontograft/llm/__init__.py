"""The one LLM client, for any server that speaks OpenAI's chat protocol."""
