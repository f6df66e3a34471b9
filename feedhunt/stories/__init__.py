"""What several blogs are writing about, how often something is mentioned, and which words are rising."""
