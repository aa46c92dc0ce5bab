"""The translators' tools: what there is to translate, and what is outdated or faulty."""
